"""How fast a sweep starts runs, and how much memory it needs."""

import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from .overheads import PROBES
from .report import table
from .tools import Bench, BenchError


@dataclass(frozen=True)
class Sweep:
    title: str
    runs: int
    options: tuple[str, ...] = ()
    warm_up_ms: int = 0


SWEEPS = [
    Sweep("By fork", 3000),
    Sweep("By fork", 30_000),
    Sweep("By exec", 1000, ("--no-fork",)),
    Sweep("0.2 s of warm-up, `--fork-point`", 32, ("--fork-point",), 200),
    Sweep("The same, by exec", 32, ("--fork-point", "--no-fork"), 200),
]


def measure(bench: Bench, program: Path, sweep: Sweep) -> list[str]:
    command = [str(bench.prefix / "bin/seedpoint"), "sweep", "--quiet", "--jobs", "1"]
    command += ["--count", str(sweep.runs), "--json", str(bench.scratch / "sweep.json")]
    command += [*sweep.options, "--", str(program), str(sweep.warm_up_ms)]
    start = time.monotonic()
    peak_kib = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        # A process's resource usage would include its children's memory.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                peak_kib = int(found[1])
            time.sleep(0.02)
    if process.returncode:
        raise BenchError(f"the sweep '{sweep.title}' exited {process.returncode}")
    rate = sweep.runs / (time.monotonic() - start)
    return [sweep.title, f"{sweep.runs:,}", f"{rate:,.0f}", f"{peak_kib / 1024:.1f}"]


def speed(bench: Bench) -> list[str]:
    program = bench.build("swept", bench.cc, PROBES / "swept.c")
    rows = [measure(bench, program, sweep) for sweep in SWEEPS]
    return [table(["Sweep", "Runs", "Runs a second", "Tool, MiB"], rows)]
