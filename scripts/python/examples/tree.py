"""tree.py TRACE: from the first matrix product up to its callers, and down to its kernels."""

import sys

import tl

op = tl.tree(sys.argv[1], frames=True).find("aten::*mm")[0]
print(op.name, op.tags.get("dims"), [kernel.name for kernel in op.kernels])
caller = op.parent
while caller:
    print("  called by", caller.name)
    caller = caller.parent
