"""modules.py TRACE: forward and backward GPU time by nn.Module, in microseconds."""

import sys

import tl

modules = tl.sheets(sys.argv[1], program="tree", module_sheets=True)["modules"]
columns = ["name", "GPU Time", "Backward GPU Time"]
print(modules.nlargest(5, "GPU Time")[columns].to_string(index=False))
