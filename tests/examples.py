#!/usr/bin/env python3
"""examples.py SAMPLES|CORPUS PAGE...: runs the pages' console blocks, and compares what they print.

The commands run at a terminal, in the current folder. CORPUS picks the blocks that name a trace of
the corpus, and SAMPLES the others. In a page, "..." stands for any text.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

# These need more than tl, or print what depends on the machine.
LIVE = re.compile(r"^\$ (tl-record|vllm|curl|pip|python|make) ", re.M)
# The samples are trace.json.gz and the folder job. Any other trace is one of the corpus.
NAMED = re.compile(r"\s(?!trace\.|job/)[\w/-]+\.(json\.gz|xplane\.pb|sqlite)\b")
TERMINAL = {"COLUMNS": "100", "LC_ALL": "C.UTF-8", "NO_COLOR": "1", "SHELL": "/bin/bash"}


def run(commands):
    done = subprocess.run(
        ["script", "-qec", "set -o pipefail\n" + commands, "/dev/null"],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, env=os.environ | TERMINAL,
    )
    return done.returncode, re.sub(r" +$", "", done.stdout, flags=re.M)


def matches(printed, shown):
    parts = re.split(r"\s*\.\.\.\s*", shown.strip())
    return re.fullmatch(".*?".join(map(re.escape, parts)), printed.strip(), re.S)


def check(kind, page):
    """Yields, for each block of that kind, whether it holds."""
    for block in re.findall(r"^```console\n(.*?)^```", Path(page).read_text(), re.M | re.S):
        commands = "\n".join(re.findall(r"^\$ (.*)", block, re.M))
        if LIVE.search(block) or (kind == "CORPUS") != bool(NAMED.search(commands)):
            continue
        status, printed = run(commands)
        holds = status == 0 and matches(printed, re.sub(r"^\$ .*\n", "", block, flags=re.M))
        if not holds:
            print(f"{page}: status {status} of\n{commands}\n{printed}")
        yield holds


if __name__ == "__main__":
    results = [holds for page in sys.argv[2:] for holds in check(sys.argv[1], page)]
    sys.exit(not results or not all(results))
