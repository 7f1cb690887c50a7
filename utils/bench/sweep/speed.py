#!/usr/bin/env python3
"""Measures `seedpoint sweep` with one job: its runs a second, what forking
gains over exec, and its memory. Run utils/build first; BUILD_DIR is honoured."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOL = Path(os.environ.get("BUILD_DIR") or HERE.parents[2] / "build") / "bin/seedpoint"


@dataclass
class Cost:
    runs: int
    wall: float
    peak_kib: int


def sweep(folder: Path, runs: int, options: list[str], warm_up_ms: int = 0) -> Cost:
    command = [str(TOOL), "sweep", "--quiet", "--jobs", "1", "--count", str(runs)]
    command += ["--json", str(folder / "report.json"), *options]
    command += ["--", str(folder / "program"), str(warm_up_ms)]
    start = time.monotonic()
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        # A process's resource usage would include its children's memory.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                peak = int(found[1])
            time.sleep(0.02)
    if process.returncode != 0:
        raise SystemExit(f"the sweep exited with status {process.returncode}")
    return Cost(runs, time.monotonic() - start, peak)


def compare(title: str, forked: Cost, execed: Cost) -> None:
    fast, slow = forked.runs / forked.wall, execed.runs / execed.wall
    print(
        f"{title}: {fast:.1f} runs/s by fork, {slow:.2f} by exec,"
        f" {fast / slow:.1f} times as many",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(
            [TOOL, "cc", "-O2", HERE / "program.c", "-o", folder / "program"],
            check=True,
        )
        samples = [sweep(folder, 5000, []) for _ in range(5)]
        samples.sort(key=lambda cost: cost.wall)
        print("Runs/s by fork:", *(round(c.runs / c.wall) for c in samples))
        short = samples[len(samples) // 2]
        compare("Trivial program", short, sweep(folder, 1000, ["--no-fork"]))
        compare(
            "One second of warm-up, 32 seeds",
            sweep(folder, 32, ["--fork-point"], 1000),
            sweep(folder, 32, ["--fork-point", "--no-fork"], 1000),
        )
        long = sweep(folder, 100_000, [])
        for cost in (short, long):
            print(f"Supervisor's peak memory, {cost.runs:,} runs: {cost.peak_kib:,} KiB")


if __name__ == "__main__":
    main()
