"""jax_collectives.py PROFILE...: bandwidth by type of collective, given a profile for each host."""

import sys

import tl

types = tl.sheets(*sys.argv[1:], program="nccl")["jax_bandwidth_by_type"]
print(types[["type", "num_operations", "avg_bandwidth_gbps"]].to_string(index=False))
