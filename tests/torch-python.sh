#!/bin/sh
# torch-python.sh DIR: prints an interpreter that has PyTorch, installing one in DIR if need be.
# One that it installs also has what the tests of tl-json and of the Python package need.
set -eu

has_torch() {
    "$1" -c 'import torch' 2>/dev/null
}

if [ -n "${TL_TEST_PYTHON-}" ]; then
    has_torch "$TL_TEST_PYTHON" && echo "$TL_TEST_PYTHON" && exit
    echo "TL_TEST_PYTHON is $TL_TEST_PYTHON, which cannot import torch; name another, or unset it." >&2
    exit 1
fi

for python in "$1/bin/python" python3 python; do
    "$python" -c 'import torch, transformers, pandas, duckdb, mcp.server.mcpserver' 2>/dev/null && command -v "$python" && exit
done

if ! command -v micromamba >/dev/null; then
    for python in python3 python; do
        has_torch "$python" && command -v "$python" && exit
    done
    echo "These tests need PyTorch. Install it (pip install torch) and name that interpreter in" >&2
    echo "TL_TEST_PYTHON, or install micromamba, which then fetches conda-forge's pytorch." >&2
    exit 1
fi

echo "Installing PyTorch for the CPU in $1" >&2
# The generic build is 140 MB smaller than the one with MKL.
micromamba create --quiet --yes --prefix "$1" --channel conda-forge 'pytorch=*=cpu_generic*' \
    transformers pandas python-duckdb pip setuptools >&2
"$1/bin/python" -m pip install --quiet --root-user-action ignore 'mcp>=2,<3' >&2
echo "$1/bin/python"
