"""What it costs to call other code, and to have many threads."""

from statistics import median

from .overheads import PROBES
from .report import table
from .tools import Bench, Job
from .workloads import BOEHM, OURS, build_for_peer

CALLS = 20_000_000
CROWD_NODES = 80_000 * 511


def calls(bench: Bench) -> list[str]:
    callee, aligned = PROBES / "callee.c", "-falign-loops=64"
    foreign = bench.build("foreign.o", bench.clang, "-c", "-DFOREIGN", aligned, callee)
    programs = [
        bench.build(name, compiler, aligned, PROBES / "calls.c", callee, foreign)
        for name, compiler in (("plain calls", bench.clang), ("our calls", bench.cc))
    ]
    kinds = {
        "file": "An instrumented function in another file",
        "pointer": "The same, through a pointer",
        "foreign": "A foreign function",
    }
    rows = []
    for kind, name in kinds.items():
        pairs = [
            [bench.measure(Job([p, kind], CALLS))["calls_ns"] / CALLS for p in programs]
            for _ in range(5 * bench.runs)
        ]
        added = median(ours - plain for plain, ours in pairs)
        rows.append([name, f"{median(p[0] for p in pairs):.2f}", f"{added:+.2f}"])
    return [table(["A call to", "No plugin, ns", "Added, ns"], rows)]


def crowd(bench: Bench) -> list[str]:
    source = PROBES / "crowd.c"
    programs = {
        OURS: bench.build("crowd", bench.cc, source),
        BOEHM: build_for_peer(bench, source, BOEHM),
    }
    counts = (2, 200, 2000)
    jobs = {
        (count, name): Job([program, str(count)], CROWD_NODES)
        for count in counts
        for name, program in programs.items()
    }
    results = bench.medians(jobs, min(bench.runs, 3))
    rows = []
    for count in counts:
        ours, boehm = (results[count, name]["cpu_ns"] for name in programs)
        rows.append([f"{count:,}", f"{ours / 1e6:,.0f}", f"{boehm / ours:.1f}x"])
    return [table(["Threads", "CPU, ms", "Boehm's CPU"], rows)]
