"""What it costs to switch between fibers, and to leave many idle."""

from statistics import median

from .overheads import PROBES
from .report import table
from .tools import Bench, Job

FIBERS = 100_000


def fibers(bench: Bench) -> list[str]:
    source = PROBES / "fibers.c"
    bare = bench.build("bare fibers", bench.clang, "-DBARE", source)
    ours = bench.build("fibers", bench.cc, source)

    switches = []
    for kind, name in (("assembly", "Assembly"), ("ucontext", "`swapcontext`")):
        pairs = [
            [bench.measure(Job([p, kind], 1))["switch_ps"] / 1e3 for p in (bare, ours)]
            for _ in range(5 * bench.runs)
        ]
        added = median(after - before for before, after in pairs)
        switches.append([name, f"{median(p[0] for p in pairs):.1f}", f"{added:+.1f}"])

    crowds = {
        "No fibers": ["idle", "0"],
        f"{FIBERS:,} idle fibers": ["idle", str(FIBERS)],
        "The same, each with a local whose address is taken": ["lending", str(FIBERS)],
    }
    jobs = {name: Job([ours, *words], 1) for name, words in crowds.items()}
    results = bench.medians(jobs, min(bench.runs, 3))
    times = {name: results[name]["collection_ns"] for name in jobs}
    minors = [
        [name, f"{time / 1e3:,.1f}", f"{time / times['No fibers']:.1f}x"]
        for name, time in times.items()
    ]
    return [
        table(["A switch by", "Bare, ns", "Added, ns"], switches),
        table(["A minor collection beside", "CPU, µs", "Ratio"], minors),
    ]
