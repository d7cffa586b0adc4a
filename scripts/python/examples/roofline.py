"""roofline.py TRACE FOLDER: the GEMMs that are furthest from the roofline, and its chart as SVG."""

import sys

import tl

gemms = tl.sheets(sys.argv[1], sheet="GEMM")["GEMM"]
columns = ["name", "FLOPS/Byte_first", "TFLOPS/s_mean", "Pct Roofline_mean"]
print(gemms.nsmallest(5, "Pct Roofline_mean")[columns].to_string(index=False))
tl.run("html", sys.argv[1], svg=sys.argv[2])
