"""The allocating workloads: beside the peers, and at ten times their size."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from . import chart
from .report import table
from .tools import BENCH, MIB, Bench, Command, Figures, Job, execute


@dataclass(frozen=True)
class Workload:
    """The checksums come from builds that use no collector."""

    name: str
    size: int
    checksum: int
    large_size: int = 0
    large_checksum: int = 0
    live_bytes: int = 0  # at the most, with Seedpoint's headers
    more_work: float = 10  # at the large size

    @property
    def source(self) -> Path:
        return BENCH / f"workloads/{self.name}.c"


WORKLOADS = [
    Workload("trees", 18, 68332206, 21, 613766494, 24 << 20, 613766494 / 68332206),
    Workload("table", 3000000, 894957501373, 30000000, 903025316927, 56 << 20),
    Workload("rbtree", 250, 309490329008, 2500, 580814216432, 40 * 10000),
    Workload("lists", 150, 996180899164, 1500, 893131414680, 24 * 100000),
    Workload("queue", 12000000, 484323998604, 120000000, 425058497932, 72 * 50000),
    Workload("boxes", 300, 2074650, 3000, 24796500, 64 << 10),
    Workload("strings", 4000000, 3008528705, 40000000, 30108720773, 90 * 46000),
    Workload("threads", 12000, 49128000, 120000, 491280000, 24 * 2047 * 66),
]
# Much of what these allocate outlives a nursery.
SURVIVORS = [
    Workload("splay", 300000, 472070155984, live_bytes=39 << 20),
    Workload("cache", 2000000, 30822877423, live_bytes=493 << 20),
    Workload("workers", 60000, 4787716428537, live_bytes=16 << 20),
    Workload("graph", 8000000, 678129696806, live_bytes=38 << 20),
    Workload("buffers", 20000, 367300331, live_bytes=60 << 20),
]
PORTED = ("trees", "table", "rbtree")
NEVER_FREED_BY_HAND = ("boxes",)

OURS, BOEHM, TUNED, JAVA, OCAML = "Seedpoint", "Boehm", "Tuned Boehm", "Java", "OCaml"
MIMALLOC, BUMP, EQUAL = "mimalloc", "Never collect", "Boehm, same memory"
C_PEERS = {
    BOEHM: ("boehm.h", "-lgc"),
    TUNED: ("boehm.h", "-lgc", "-DBOEHM_TUNED"),
    MIMALLOC: ("explicit-free.h", "-lmimalloc"),
    BUMP: ("bump.h",),
}
PEERS = [OURS, *C_PEERS, JAVA, OCAML, EQUAL]

Results = dict[str, dict[str, Figures]]


def chosen(bench: Bench, among: list[Workload] = WORKLOADS) -> list[Workload]:
    return [w for w in among if not bench.only or w.name in bench.only]


def build_ours(bench: Bench, workload: Workload) -> Path:
    return bench.build(
        workload.name, bench.cc, workload.source, BENCH / "probes/pause.c"
    )


def build_for_peer(bench: Bench, source: Path, peer: str) -> Path:
    header, *flags = C_PEERS[peer]
    define = f'-DPEER_HEADER="../peers/{header}"'
    return bench.build(f"{source.stem} {peer}", bench.clang, define, source, *flags)


def build_jobs(bench: Bench) -> dict[tuple[str, str], Job]:
    peers, scratch = BENCH / "peers", bench.scratch
    execute(["javac", "-d", scratch, peers / "Workloads.java"])
    # ocamlopt writes beside its input.
    ml = shutil.copy(peers / "workloads.ml", scratch)
    headers = execute(["ocamlopt", "-where"]).stdout.strip()
    hooks = bench.build(
        "hooks.o", bench.clang, "-c", "-I", headers, peers / "ocaml-pause.c"
    )
    execute(
        ["ocamlopt", "-unsafe", "-inline", "100", ml, hooks, "-o", scratch / "ocaml"]
    )
    java = [
        "java",
        "-XX:+UseSerialGC",
        "-Xlog:gc:stderr",
        "-cp",
        str(scratch),
        "Workloads",
    ]

    jobs = {}
    for w in chosen(bench):
        size = str(w.size)
        jobs[w.name, OURS] = Job([build_ours(bench, w), size], w.checksum)
        for peer in C_PEERS:
            if peer == MIMALLOC and w.name in NEVER_FREED_BY_HAND:
                continue
            program = build_for_peer(bench, w.source, peer)
            jobs[w.name, peer] = Job([program, size], w.checksum)
        if w.name in PORTED:
            jobs[w.name, JAVA] = Job([*java, w.name, size], w.checksum)
            nursery = {"OCAMLRUNPARAM": "s=4M"}  # in words
            jobs[w.name, OCAML] = Job(
                [scratch / "ocaml", w.name, size], w.checksum, nursery
            )
    return jobs


def figure_table(
    results: Results, title: str, name: str, show: Callable[[float], str]
) -> str:
    """One figure for every peer, each with its ratio to Seedpoint's."""

    def cell(row: dict[str, Figures], peer: str) -> str:
        if name not in row.get(peer, {}):
            return ""
        value, ours = row[peer][name], row[OURS][name]
        return show(value) + (
            f" ({value / ours:.1f}×)" if peer != OURS and ours else ""
        )

    peers = [p for p in PEERS if any(cell(row, p) for row in results.values())]
    rows = ([w, *(cell(row, p) for p in peers)] for w, row in results.items())
    return table([title, *peers], rows)


def summary(results: Results, peer: str) -> str:
    gain = {w: row[peer]["cpu_ns"] / row[OURS]["cpu_ns"] for w, row in results.items()}
    least = min(gain, key=lambda w: gain[w])
    return (
        f"{peer}: {geometric_mean(gain.values()):.2f} times Seedpoint's CPU time by "
        f"geometric mean, and at the least {gain[least]:.2f}, on `{least}`."
    )


def measure(bench: Bench, jobs: dict[tuple[str, str], Job]) -> Results:
    results: Results = {}
    for (name, peer), figures in bench.medians(jobs, bench.runs).items():
        results.setdefault(name, {})[peer] = figures
    return results


def tables(results: Results, peer: str, workloads: list[Workload]) -> list[str]:
    peaks = {
        f"{w.name} ({w.live_bytes / MIB:.1f} live)": results[w.name] for w in workloads
    }
    return [
        figure_table(results, "CPU, s", "cpu_ns", lambda ns: f"{ns / 1e9:.2f}"),
        summary(results, peer),
        figure_table(peaks, "Peak, MiB", "peak_bytes", lambda b: f"{b / MIB:.0f}"),
        figure_table(
            results, "Longest pause, ms", "pause_ns", lambda ns: f"{ns / 1e6:.2f}"
        ),
    ]


def compare(bench: Bench) -> list[str]:
    if not chosen(bench):
        return []
    results = measure(bench, build_jobs(bench))
    seconds = {
        name: {peer: figures["cpu_ns"] / 1e9 for peer, figures in row.items()}
        for name, row in results.items()
    }
    bench.files["performance.svg"] = chart.bars(seconds, PEERS)
    return tables(results, BOEHM, chosen(bench))


def survivors(bench: Bench) -> list[str]:
    jobs = {}
    for w in chosen(bench, SURVIVORS):
        size = str(w.size)
        ours = jobs[w.name, OURS] = Job([build_ours(bench, w), size], w.checksum)
        boehm: Command = [build_for_peer(bench, w.source, BOEHM), size]
        jobs[w.name, BOEHM] = Job(boehm, w.checksum)
        # Boehm's tables and the process take the rest.
        heap = int(bench.measure(ours)["peak_bytes"] * 0.92)
        jobs[w.name, EQUAL] = Job(
            boehm, w.checksum, {"GC_INITIAL_HEAP_SIZE": str(heap)}
        )
    return tables(measure(bench, jobs), EQUAL, chosen(bench, SURVIVORS)) if jobs else []


def growth(bench: Bench) -> list[str]:
    rows = []
    for w in chosen(bench):
        program = build_ours(bench, w)
        usual = bench.medians({0: Job([program, str(w.size)], w.checksum)}, 3)[0]
        large = bench.measure(Job([program, str(w.large_size)], w.large_checksum))
        time, peak = (large[name] / usual[name] for name in ("cpu_ns", "peak_bytes"))
        rows.append([w.name, f"{w.more_work:.1f}×", f"{time:.1f}×", f"{peak:.1f}×"])
    return [table(["Workload", "Work", "CPU time", "Peak memory"], rows)]
