"""What Seedpoint costs apart from allocation: polls, one collection, start-up."""

from statistics import geometric_mean, median

from .report import table
from .tools import BENCH, MIB, Bench, Job, execute

PROBES = BENCH / "probes"


def polls(bench: Bench) -> list[str]:
    programs = {}
    for name, compiler in (("plain", bench.clang), ("ours", bench.cc)):
        # Where a small function happens to lie can matter more than a poll.
        flags = ("-c", "-falign-functions=64")
        kernels = bench.build(f"{name}.o", compiler, *flags, PROBES / "kernels.c")
        programs[name] = bench.build(name, bench.cc, PROBES / "kernels-main.c", kernels)

    rows, ratios = [], []
    for kernel in execute([programs["plain"]]).stdout.split():
        checksum = int(execute([programs["plain"], kernel]).stdout)
        jobs = {name: Job([path, kernel], checksum) for name, path in programs.items()}
        # The machine's speed changes by more than the cost, but seldom within
        # one pair of short runs.
        pairs = [
            [bench.measure(job)["kernel_ns"] / 1e6 for job in jobs.values()]
            for _ in range(5 * bench.runs)
        ]
        ratios.append(median(ours / plain for plain, ours in pairs))
        plain = median(pair[0] for pair in pairs)
        rows.append([kernel, f"{plain:.1f}", f"{ratios[-1] - 1:+.1%}"])
    cost = geometric_mean(ratios) - 1
    return [
        table(["Kernel", "No plugin, ms", "Cost"], rows),
        f"The geometric mean is {cost:+.1%}.",
    ]


def collections(bench: Bench) -> list[str]:
    program = bench.build("collections", bench.cc, PROBES / "collections.c")
    cases = {
        "Minor, shallow stack": ("minor", 0),
        "Minor, 1,000 frames": ("minor", 1000),
        "Minor, 100,000 frames": ("minor", 100000),
        "Full, 1 million live cells": ("full", 1000000),
        "Full, 10 million live cells": ("full", 10000000),
    }
    jobs = {name: Job([program, kind, str(n)], n) for name, (kind, n) in cases.items()}
    results = bench.medians(jobs, min(bench.runs, 3))
    times = [results[name]["collection_ns"] / 1e3 for name in cases]
    rows = ([name, f"{t:,.{2 if t < 100 else 0}f}"] for name, t in zip(cases, times))
    return [table(["Collection", "CPU, µs"], rows)]


def startup(bench: Bench) -> list[str]:
    compilers = {"clang": bench.clang, "seedpoint cc": bench.cc}
    jobs = {
        name: Job([bench.build(f"empty {name}", cc, PROBES / "empty.c")], repeat=100)
        for name, cc in compilers.items()
    }
    results = bench.medians(jobs, 2 * bench.runs - 1)
    units = {"cpu_ns": 1e6, "wall_ns": 1e6, "peak_bytes": MIB}
    rows = {
        name: [f[k] / unit for k, unit in units.items()] for name, f in results.items()
    }
    return [
        table(
            ["Empty program", "CPU, ms", "Wall, ms", "Peak memory, MiB"],
            ([name, *(f"{x:.2f}" for x in row)] for name, row in rows.items()),
        ),
    ]
