"""What snapshots and the timeline cost."""

from statistics import median

from .overheads import PROBES
from .report import table
from .tools import BENCH, MIB, Bench, Command, Job


def snapshots(bench: Bench) -> list[str]:
    program = bench.build("snapshot", bench.cc, PROBES / "snapshot.c")
    file = bench.scratch / "heap.heapsnapshot"
    rows = []
    for objects in (1_000_000, 10_000_000):
        plain = bench.measure(Job([program, str(objects)]))
        dump = bench.measure(Job([program, str(objects), file]))
        tool = bench.measure(Job([bench.prefix / "bin/seedpoint", "heap", "--quiet", file]))
        rows.append(
            [
                f"{objects:,}",
                f"{file.stat().st_size / MIB:,.0f}",
                f"{dump['pause_ns'] / 1e9:.1f}",
                f"{(dump['peak_bytes'] - plain['peak_bytes']) / MIB:+.0f}",
                f"{tool['cpu_ns'] / 1e9:.1f}",
                f"{tool['peak_bytes'] / MIB:,.0f}",
            ]
        )
    heads = ["Objects", "File, MiB", "Dump, s", "Peak, MiB", "Tool, s", "Tool, MiB"]
    return [table(heads, rows)]


def timeline(bench: Bench) -> list[str]:
    program = bench.build("boxes", bench.cc, BENCH / "workloads/boxes.c")
    command: Command = [program, "300"]
    traced = Job(command, settings={"SEEDPOINT_TIMELINE": str(bench.scratch / "trace.json")})
    ratio = median(
        bench.measure(traced)["cpu_ns"] / bench.measure(Job(command))["cpu_ns"]
        for _ in range(5 * bench.runs)
    )
    return [f"A timeline changes the CPU time of `boxes`, which collects most often, by {ratio - 1:+.1%}."]


def inspection(bench: Bench) -> list[str]:
    return snapshots(bench) + timeline(bench)
