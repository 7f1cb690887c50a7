"""One program with a large live heap, on four collectors: its pauses, and its
time against its memory."""

from collections.abc import Mapping, Sequence

from . import chart
from .report import table
from .tools import BENCH, MIB, Bench, Command, Figures, Job, execute
from .workloads import BOEHM, OURS, build_for_peer

GO, G1 = "Go", "Java G1"
SOURCE = BENCH / "probes/turnover.c"
# By the live MiB. They come from a build that uses no collector.
CHECKSUMS = {200: 973206558270, 500: 370036324903, 1000: 339253362685, 2000: 56817594684}
SHARES = {
    "gap1_ns": "90%",
    "gap2_ns": "99%",
    "gap3_ns": "99.9%",
    "gap4_ns": "99.99%",
    "gap_ns": "Longest",
}


def build(bench: Bench) -> dict[str, Command]:
    peers, scratch = BENCH / "peers", bench.scratch
    execute(["javac", "-d", scratch, peers / "Turnover.java"])
    execute(
        ["go", "build", "-o", scratch / "turnover-go", peers / "turnover.go"],
        GOCACHE=str(scratch / "go-cache"),
    )
    return {
        OURS: [bench.build("turnover", bench.cc, SOURCE)],
        BOEHM: [build_for_peer(bench, SOURCE, BOEHM)],
        GO: [scratch / "turnover-go"],
        G1: ["java", "-XX:+UseG1GC", "-cp", scratch, "Turnover"],
    }


def job(command: Command, mib: int, settings: Mapping[str, str], *more: str) -> Job:
    return Job([*command, str(mib), *more], CHECKSUMS[mib], settings)


def milliseconds(figures: Figures, names: Sequence[str]) -> list[str]:
    return [f"{figures[name] / 1e6:,.2f}" for name in names]


def pauses(bench: Bench) -> list[str]:
    programs = build(bench)
    jobs = {
        (name, mib): job(command, mib, {})
        for mib in (500, 2000)
        for name, command in programs.items()
    }
    results = bench.medians(jobs, min(bench.runs, 3))
    bench.files["pauses.svg"] = chart.lines(
        "Gaps between steps, with 500 MiB live",
        ("Share of the gaps", "ms"),
        {
            name: [(i, results[name, 500][key] / 1e6) for i, key in enumerate(SHARES)]
            for name in programs
        },
        x_names=list(SHARES.values()),
        logarithmic=True,
    )
    rows = (
        [
            f"{name}, {mib:,} MiB",
            *milliseconds(figures, list(SHARES)[1:]),
            f"{figures['cpu_ns'] / 1e9:.1f}",
            f"{figures['peak_bytes'] / MIB:,.0f}",
        ]
        for (name, mib), figures in results.items()
    )
    header = ["Gaps, ms", *list(SHARES.values())[1:], "CPU, s", "Peak, MiB"]

    explicit = {name: job(programs[name], 1000, {}, "full") for name in (OURS, BOEHM)}
    fulls = bench.medians(explicit, min(bench.runs, 3))
    return [
        table(header, rows),
        table(
            ["Explicit full collection, 1,000 MiB live", "Wall, ms"],
            ([name, f"{f['full_ns'] / 1e6:,.0f}"] for name, f in fulls.items()),
        ),
    ]


def heap_sizes(bench: Bench) -> list[str]:
    mib = 200
    programs = build(bench)
    jobs = {}
    for percent in (20, 45, 100, 200):
        size = mib * (100 + percent) // 100 + 24
        settings = {
            OURS: {"SEEDPOINT_HEADROOM": str(percent)},
            BOEHM: {
                "GC_INITIAL_HEAP_SIZE": f"{size}M",
                "GC_FREE_SPACE_DIVISOR": str(max(3, 200 // percent)),
            },
            GO: {"GOGC": str(percent)},
            G1: {"JAVA_TOOL_OPTIONS": f"-Xms{size}m -Xmx{size}m"},
        }
        for name, command in programs.items():
            jobs[name, percent] = job(command, mib, settings[name])
    limit = {"SEEDPOINT_HEAP_LIMIT": f"{mib * 3 // 2}M"}
    limited = job(programs[OURS], mib, limit)
    results = bench.medians({**jobs, ("limit", 0): limited}, min(bench.runs, 3))
    slowdown = results.pop(("limit", 0))["cpu_ns"] / results[OURS, 45]["cpu_ns"]

    points: dict[str, list[tuple[float, float]]] = {name: [] for name in programs}
    for (name, _), figures in results.items():
        points[name].append((figures["peak_bytes"] / MIB, figures["cpu_ns"] / 1e9))
    bench.files["heap-sizes.svg"] = chart.lines(
        f"Time against memory, with {mib} MiB live",
        ("Peak memory, MiB", "CPU, s"),
        {name: sorted(line) for name, line in points.items()},
    )
    return [
        table(
            ["CPU, s (peak, MiB)", "Least room", "More", "More still", "Most"],
            (
                [name, *(f"{time:.2f} ({peak:.0f})" for peak, time in line)]
                for name, line in points.items()
            ),
        ),
        f"Under a heap limit of 1.5 times the live data, Seedpoint takes "
        f"{slowdown:.2f} times the CPU time that it takes with none.",
    ]
