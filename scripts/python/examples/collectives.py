"""collectives.py FOLDER: which rank is late, and the bandwidth of each size of collective."""

import sys

import tl

job = tl.sheets(sys.argv[1], program="nccl")
print(*job["answer"]["answer"], sep="\n")
columns = ["Collective name", "Full msg size (MB)", "bus bw (GB/s)_mean"]
print(job["nccl_summary_implicit_sync"][columns].to_string(index=False))
