"""What a guided, protected run costs."""

from dataclasses import replace
from statistics import geometric_mean, mean

from ..report import table
from ..tools import BENCH, MIB, Bench, Job
from ..workloads import WORKLOADS
from .schedules import GUIDED, seeded

PROTECTED = {"SEEDPOINT_PROTECT": "1"}
# Half of all seeds count again after a pause, as the second of these does.
TIMED_SEEDS = (1, 3)


def time(bench: Bench) -> list[str]:
    rows, ratios = [], []
    for workload in WORKLOADS:
        command = [bench.build(workload.name, bench.cc, workload.source)]
        plain = Job(command, workload.checksum)
        pairs = [
            (
                bench.measure(plain),
                bench.measure(replace(plain, settings=seeded(GUIDED | PROTECTED, seed))),
            )
            for seed in TIMED_SEEDS
        ]
        ratios.append(mean(run["cpu_ns"] / base["cpu_ns"] for base, run in pairs))
        counts = [
            f"{mean(run[name] for _, run in pairs):,.0f}"
            for name in ("safepoints", "scheduled")
        ]
        rows.append([workload.name, *counts, f"{ratios[-1]:.1f}x"])
    return [
        table(["Guided and protected", "Safepoints", "Collections", "CPU time"], rows),
        f"The geometric mean is {geometric_mean(ratios):.1f}x.",
    ]


def memory(bench: Bench) -> list[str]:
    program = bench.build("queue", bench.cc, BENCH / "workloads/queue.c")
    command = [str(program), "501000"]
    plain = bench.measure(Job(command))
    every = seeded({"SEEDPOINT_RATE": "1"} | PROTECTED, 1)
    protected = bench.measure(Job(command, settings=every))
    extra = (protected["peak_bytes"] - plain["peak_bytes"]) / MIB
    return [
        f"A protected run of {protected['scheduled']:,.0f} collections "
        f"peaks at {extra:+.0f} MiB over a plain one."
    ]
