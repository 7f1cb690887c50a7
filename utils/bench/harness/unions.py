"""An interpreter whose values are unions, with and without SP_LIVE_MEMBER."""

from .report import table
from .tools import BENCH, MIB, Bench, Job
from .workloads import BOEHM, TUNED, build_for_peer

SOURCE = BENCH / "workloads/unions.c"
ROUNDS, CHECKSUM = "100000", 8990456607


def compare(bench: Bench) -> list[str]:
    programs = {
        "With `SP_LIVE_MEMBER`": bench.build(
            "unions-live", bench.cc, "-DSAYS_LIVE", SOURCE
        ),
        "Without": bench.build("unions", bench.cc, SOURCE),
        **{peer: build_for_peer(bench, SOURCE, peer) for peer in (BOEHM, TUNED)},
    }
    jobs = {name: Job([path, ROUNDS], CHECKSUM) for name, path in programs.items()}
    results = bench.medians(jobs, bench.runs)
    rows = (
        [
            name,
            f"{figures['cpu_ns'] / 1e9:.2f}",
            f"{results[BOEHM]['cpu_ns'] / figures['cpu_ns']:.2f}×",
            f"{figures['peak_bytes'] / MIB:.0f}",
        ]
        for name, figures in results.items()
    )
    return [table(["`unions`", "CPU, s", "Speed beside Boehm", "Peak, MiB"], rows)]
