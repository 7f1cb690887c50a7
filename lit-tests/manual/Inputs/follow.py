#!/usr/bin/env python3
"""Usage: follow.py PAGE.md

Follows a page in the current folder. A C block whose first line is `// NAME` is
saved as that file. Each `$` command of a console block is run, and must print
the lines that are shown, in order and perhaps among others. `...` is any text.
One that is shown to print nothing must succeed."""

import re
import subprocess
import sys
from pathlib import Path


def run(command: str, shown: list[str]) -> None:
    print("$", command, flush=True)
    done = subprocess.run(
        ["bash", "-c", f"ulimit -c 0; {command}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode and not shown:
        sys.exit(f"it failed:\n{done.stdout}")
    unread = iter(done.stdout.splitlines())
    for line in shown:
        pattern = ".*".join(map(re.escape, line.split("...")))
        if line.strip() != "..." and not any(re.fullmatch(pattern, got) for got in unread):
            sys.exit(f"it did not print {line!r}:\n{done.stdout}")


page = Path(sys.argv[1]).read_text("utf-8")
for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
    if language == "c" and (name := re.match(r"// (\S+)\n", text)):
        Path(name[1]).write_text(text, "utf-8")
    if language == "console":
        for part in re.split(r"^\$ ", text, flags=re.M)[1:]:
            typed, *printed = part.splitlines()
            run(typed, printed)
