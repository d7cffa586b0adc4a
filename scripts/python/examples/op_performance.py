"""op_performance.py TRACE: where the GPU's time goes, and the rate of each shape of GEMM."""

import sys

import tl

report = tl.sheets(sys.argv[1])
print(report["gpu_timeline"].to_string(index=False))
columns = ["name", "param: M", "param: N", "param: K", "TFLOPS/s_mean"]
print(report["GEMM"][columns].head().to_string(index=False))
