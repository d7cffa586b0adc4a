"""tl-mcp's command line."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path


def folder(name: str) -> Path:
    if not Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"{name} is no folder")
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tl-mcp",
        description="Serve tl's analyses as MCP tools, over standard input and output.",
        epilog="Example: tl-mcp ~/traces",
    )
    parser.add_argument("folders", nargs="+", type=folder, metavar="DIR", help="read only below")
    parser.add_argument("--version", action="version", version=f"tl-mcp {version('tl')}")
    folders = parser.parse_args().folders
    try:
        from .mcp_tools import serve
    except ImportError as error:
        sys.exit(f"tl-mcp: {error}; install this package with its extra: pip install 'FOLDER[mcp]'")
    serve(folders)
