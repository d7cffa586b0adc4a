"""call_tools.py SERVER FOLDER: calls each tool of tl-mcp with the SDK's own client."""

import asyncio
import sys

from mcp import Client, StdioServerParameters

TRACE = {"trace": "trace.json.gz"}
ANSWERS = [
    ("summary", TRACE, "NVIDIA H100 80GB HBM3"),
    ("sum", {**TRACE, "by": "work", "top": 2}, '"GEMM" | 153 | 21478.7'),
    ("sum", {"trace": "light.json", "shapes_from": "ranks"}, "| gflops |"),
    ("advise", TRACE, "all-reduce"),
    ("whatif", {**TRACE, "scale": ["work:GEMM=0.5"]}, "% less, at best"),
    ("diff", {"before": "trace.json.gz", "after": "trace.json.gz"}, "diff_sum"),
    ("collectives", {"trace": "ranks"}, "straggler_summary: 2 of 2 rows"),
    ("select", {**TRACE, "op": "aten::mm", "top": 3}, "events: 3 of 102 rows"),
    ("select", {**TRACE, "module": "Linear", "top": 1}, '"aten::addmm" | "GEMM"'),
    ("select", {**TRACE, "kind": "op", "top": 100000}, "events: 50 of"),
]
REFUSALS = [
    ("summary", {"trace": "../outside.json.gz"}, "no file or folder below"),
    ("summary", {"trace": "link.json.gz"}, "no file or folder below"),
    ("summary", {"trace": "--output=written"}, "no file or folder below"),
    ("collectives", {"trace": "../*.json.gz"}, "no file or folder below"),
    ("collectives", {"trace": "linked"}, "link out of"),
    ("summary", {"trace": "engine/trace.json.gz"}, "link out of"),
    ("summary", {"trace": "logged/run.db"}, "without writing"),
    ("advise", {**TRACE, "shapes_from": "linked"}, "link out of"),
    ("diff", {"before": "trace.json.gz", "after": "link.json.gz"}, "no file or folder below"),
    ("whatif", {**TRACE, "scale": ["--output=written"]}, "tl-whatif:"),
    ("sum", {**TRACE, "by": "--output=written"}, "tl-sum:"),
    ("sum", {**TRACE, "by": "work; touch written"}, "tl-sum:"),
]


async def main(server: str, folder: str) -> None:
    async with Client(StdioServerParameters(command=server, args=[folder])) as client:
        listed = await client.list_tools()
        assert {tool.name for tool in listed.tools} == {name for name, _, _ in ANSWERS}
        for cases, fails in (ANSWERS, False), (REFUSALS, True):
            for name, arguments, part in cases:
                result = await client.call_tool(name, arguments)
                text = result.content[0].text
                print(name, arguments, text, sep="\n")
                assert result.is_error == fails and part in text and len(text) <= 8000


asyncio.run(main(*sys.argv[1:]))
