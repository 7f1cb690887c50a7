"""Prints or replays the runs of a sweep's report.

runs.py show REPORT FIELD...   one line for each run
runs.py replay REPORT          checks that each replay has its run's fingerprint
runs.py script REPORT [ID]     prints one replay command
"""

import json
import subprocess
import sys
from typing import Any


def replay(run: dict[str, Any]) -> str:
    result = subprocess.run(
        ["sh", "-c", run["replay"]], capture_output=True, check=False
    )
    same = f"fingerprint={run['fingerprint']}".encode() in result.stderr
    return f"{run['id']} {'same' if same else 'DIFFERS'}"


def main(action: str, path: str, *words: str) -> None:
    with open(path, encoding="utf-8") as file:
        report = json.load(file)
    runs: list[dict[str, Any]] = report.get("runs", [report])
    if action == "show":
        lines = [" ".join(str(run.get(w, "-")) for w in words) for run in runs]
    elif action == "replay":
        lines = [replay(run) for run in runs]
    else:
        lines = [next(r["replay"] for r in runs if not words or r["id"] in words)]
    sys.stdout.buffer.write("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
