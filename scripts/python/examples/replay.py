"""replay.py TRACE SCRIPT: writes a script that runs the largest GEMM without the model."""

import sys

import tl

events = tl.events(sys.argv[1])
largest = events[(events["kind"] == "op") & (events["category"] == "GEMM")].nlargest(1, "flops")
tl.run("replay", sys.argv[1], uid=list(largest["uid"]), output=sys.argv[2])
print(largest[["name", "dims"]].to_string(index=False))
