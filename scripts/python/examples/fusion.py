"""fusion.py FOLDER FILE: merges the traces of all ranks into one file for Perfetto."""

import sys

import tl

tl.run("fuse", sys.argv[1], output=sys.argv[2])
print(tl.events(sys.argv[2]).query("kind == 'kernel'").groupby("rank").size().to_string())
