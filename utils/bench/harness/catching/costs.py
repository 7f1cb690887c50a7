"""What a guided, protected run costs."""

from statistics import geometric_mean

from ..report import table
from ..tools import BENCH, MIB, Bench, Job
from ..workloads import WORKLOADS
from .schedules import GUIDED, seeded

PROTECTED = {"SEEDPOINT_PROTECT": "1"}


def time(bench: Bench) -> list[str]:
    rows, ratios = [], []
    for workload in WORKLOADS:
        command = [bench.build(workload.name, bench.cc, workload.source)]
        jobs = {
            "plain": Job(command, workload.checksum),
            "guided": Job(command, workload.checksum, seeded(GUIDED | PROTECTED, 1)),
        }
        figures = bench.medians(jobs, bench.runs)
        guided = figures["guided"]
        ratios.append(guided["cpu_ns"] / figures["plain"]["cpu_ns"])
        counts = [f"{guided[name]:,.0f}" for name in ("safepoints", "scheduled")]
        rows.append([workload.name, *counts, f"{ratios[-1]:.1f}x"])
    mean = geometric_mean(ratios)
    return [
        table(["Guided and protected", "Safepoints", "Collections", "CPU time"], rows),
        f"The geometric mean is {mean:.1f}x.",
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
