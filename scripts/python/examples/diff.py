"""diff.py BEFORE AFTER: what changed between two runs."""

import sys

import tl

change = tl.sheets(sys.argv[1], sys.argv[2], program="diff")
print(*change["answer"]["answer"], sep="\n")
print(change["diff_waterfall"].to_string(index=False))
