"""Answers tl's simulator protocol, which tl-model(1) describes, by running a script per GEMM.

The script's path is the only argument. It takes the options that TraceLens gives to the one in
GEMM_SIMULATOR_PATH, and prints Time=MICROSECONDS.
"""

import re
import subprocess
import sys
from pathlib import Path


def answer(script: Path, question: str) -> str:
    batch, m, n, k, precision, gpu, clock, units, bandwidth = question.split("\t")
    command = [sys.executable, str(script), "-b", batch, "-m", m, "-n", n, "-k", k,
               "--dtype", precision, "-d", "1", "-a", gpu]
    for option, value in ("--freq_mhz", clock), ("--cus", units), ("--hbm_bw", bandwidth):
        if value != "-":
            command += [option, value]
    run = subprocess.run(command, cwd=script.parent, stdin=subprocess.DEVNULL,
                         capture_output=True, text=True, errors="replace", check=False)
    found = re.search(r"Time=([0-9]+\.[0-9]+)", run.stdout)
    if found:
        return found[1]
    last_words = run.stderr.strip().splitlines()[-1:]
    return ": ".join([f"{script.name} printed no Time=", *last_words])[:200]


def main() -> None:
    script = Path(sys.argv[1]).absolute()
    if not script.is_file():
        print(f"! GEMM_SIMULATOR_PATH names {script}, which is no file")
        return
    for line in sys.stdin:
        print(answer(script, line.rstrip("\n")), flush=True)


if __name__ == "__main__":
    main()
