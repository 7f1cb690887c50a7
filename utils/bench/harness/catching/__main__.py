"""Measures how often schedules expose bugs, and prints the tables."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..report import replace_section
from ..tools import ROOT, Bench, BenchError
from . import costs, mutants, planted

SECTIONS: dict[str, Callable[[Bench], list[str]]] = {
    "planted": planted.catch,
    "mutants": mutants.catch,
    "tuning": mutants.tune,
    "time": costs.time,
    "memory": costs.memory,
    "alarms": planted.false_alarms,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="utils/bench/catch-rate", description=__doc__)
    parser.add_argument("section", choices=SECTIONS)
    parser.add_argument("--write", action="store_true", help="update the manual")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="seedpoint-catch-") as scratch:
        prefix = ROOT / os.environ.get("BUILD_DIR", "build")
        bench = Bench(prefix, Path(scratch), runs=3, only=[])
        text = "\n\n".join(SECTIONS[options.section](bench))
    print(text)
    if options.write and options.section != "tuning":
        page = ROOT / "docs/finding-bugs.md"
        updated = replace_section(page.read_text("utf-8"), options.section, text)
        page.write_text(updated, "utf-8")


try:
    main()
except (BenchError, OSError) as error:
    sys.exit(f"utils/bench/catch-rate: error: {error}")
