"""What a program pays once any of its slots may hold an interior pointer."""

from .overheads import PROBES
from .report import table
from .tools import Bench, Job
from .workloads import SURVIVORS, WORKLOADS

NAMES = ("trees", "rbtree", "splay", "workers")


def cost(bench: Bench) -> list[str]:
    # Any file that includes the header, and is built without the plugin.
    header = ["-include", "seedpoint/gc.h", "-Dmain=unused"]
    native = bench.build("native.o", bench.clang, "-c", *header, PROBES / "empty.c")
    rows = []
    for w in (w for w in WORKLOADS + SURVIVORS if w.name in NAMES):
        programs = [
            bench.build(w.name, bench.cc, w.source),
            bench.build(f"{w.name}-interior", bench.cc, w.source, native),
        ]
        jobs = {path: Job([path, str(w.size)], w.checksum) for path in programs}
        plain, interior = (
            figures["cpu_ns"] for figures in bench.medians(jobs, bench.runs).values()
        )
        rows.append([w.name, f"{plain / 1e9:.2f}", f"{interior / plain - 1:+.0%}"])
    return [table(["Workload", "CPU, s", "If any slot may be interior"], rows)]
