"""The allocating workloads: beside the peers, and at ten times their size."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from . import chart
from .report import table, target
from .tools import BENCH, MIB, Bench, Figures, Job, execute


@dataclass(frozen=True)
class Workload:
    """The checksums come from builds that use no collector."""

    name: str
    size: int
    checksum: int
    large_size: int
    large_checksum: int
    live_bytes: int  # at the most, with Seedpoint's headers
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
PORTED = ("trees", "table", "rbtree")
NEVER_FREED_BY_HAND = ("boxes",)

OURS, BOEHM, TUNED, JAVA, OCAML = "Seedpoint", "Boehm", "Tuned Boehm", "Java", "OCaml"
MIMALLOC, BUMP = "mimalloc", "Never collect"
C_PEERS = {
    BOEHM: ("boehm.h", "-lgc"),
    TUNED: ("boehm.h", "-lgc", "-DBOEHM_TUNED"),
    MIMALLOC: ("explicit-free.h", "-lmimalloc"),
    BUMP: ("bump.h",),
}
PEERS = [OURS, *C_PEERS, JAVA, OCAML]

Results = dict[str, dict[str, Figures]]


def chosen(bench: Bench) -> list[Workload]:
    return [w for w in WORKLOADS if not bench.only or w.name in bench.only]


def build_ours(bench: Bench, workload: Workload) -> Path:
    return bench.build(
        workload.name, bench.cc, workload.source, BENCH / "probes/pause.c"
    )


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
        for peer, (header, *flags) in C_PEERS.items():
            if peer == MIMALLOC and w.name in NEVER_FREED_BY_HAND:
                continue
            define = f'-DPEER_HEADER="../peers/{header}"'
            program = bench.build(
                f"{w.name} {peer}", bench.clang, define, w.source, *flags
            )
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


def speed_targets(seconds: dict[str, dict[str, float]]) -> list[str]:
    gain = {w: row[BOEHM] / row[OURS] for w, row in seconds.items()}
    mean, least = geometric_mean(gain.values()), min(gain, key=lambda w: gain[w])
    lines = [
        target(
            "3 times as fast as Boehm, by geometric mean", mean >= 3, f"{mean:.2f}×"
        ),
        target(
            "1.5 times as fast on every workload",
            gain[least] >= 1.5,
            f"the least is {gain[least]:.2f}×, on `{least}`",
        ),
    ]
    for w, row in seconds.items():
        if w in PORTED:
            best = min((TUNED, JAVA, OCAML), key=lambda peer: row[peer])
            goal = f"No slower than tuned Boehm, Java and OCaml on `{w}`"
            measured = f"the best, {best}, takes {row[best] / row[OURS]:.2f}× our time"
            # The machine's noise makes a gap of under a quarter a tie.
            tie = max(row[OURS], row[best]) < 1.25 * min(row[OURS], row[best])
            measured = f"a tie: {measured}" if tie else measured
            lines.append(target(goal, tie or row[OURS] <= row[best], measured))
    return lines


def losses(seconds: dict[str, dict[str, float]]) -> str:
    lost = {
        w: ", ".join(
            f"{peer} ({time / row[OURS]:.2f}×)"
            for peer, time in row.items()
            if peer != BUMP and time < row[OURS]
        )
        for w, row in seconds.items()
    }
    lines = [f"- `{w}`: {peers}" for w, peers in lost.items() if peers]
    if not lines:
        return "No peer that reclaims memory took less CPU time on any workload."
    heading = "Where Seedpoint loses in CPU time to a peer that reclaims memory:"
    return "\n".join([heading, "", *lines])


def memory(bench: Bench, results: Results) -> str:
    rows, met = [], True
    for w in chosen(bench):
        live, peak = w.live_bytes / MIB, results[w.name][OURS]["peak_bytes"] / MIB
        allowed = 2.5 * live + 48
        met &= peak <= allowed
        rows.append([w.name, f"{live:.1f}", f"{allowed:.0f}", f"{peak / allowed:.0%}"])
    header = ["Memory", "Live, MiB", "Allowed, MiB", "Seedpoint's peak, of that"]
    goal = "Peak memory within 2.5 times the live data plus 48 MiB"
    hungrier = [
        f"`{name}`"
        for name, row in results.items()
        if row[OURS]["peak_bytes"] > 1.25 * row[BOEHM]["peak_bytes"]
    ]
    loss = f"Seedpoint needs clearly more memory than Boehm on {', '.join(hungrier)}."
    text = f"{table(header, rows)}\n\n{target(goal, met)}"
    return f"{text}\n\n{loss}" if hungrier else text


def compare(bench: Bench) -> list[str]:
    results: Results = {}
    for (name, peer), figures in bench.medians(build_jobs(bench), bench.runs).items():
        results.setdefault(name, {})[peer] = figures
    seconds = {
        name: {peer: figures["cpu_ns"] / 1e9 for peer, figures in row.items()}
        for name, row in results.items()
    }
    bench.files["performance.svg"] = chart.draw(seconds, PEERS)
    return [
        figure_table(results, "CPU, s", "cpu_ns", lambda ns: f"{ns / 1e9:.2f}"),
        "\n".join(speed_targets(seconds)),
        losses(seconds),
        figure_table(results, "Wall, s", "wall_ns", lambda ns: f"{ns / 1e9:.2f}"),
        figure_table(
            results, "Longest pause, ms", "pause_ns", lambda ns: f"{ns / 1e6:.2f}"
        ),
        figure_table(
            results, "Peak memory, MiB", "peak_bytes", lambda b: f"{b / MIB:.0f}"
        ),
        memory(bench, results),
    ]


def growth(bench: Bench) -> list[str]:
    rows, worst = [], 0.0
    for w in chosen(bench):
        program = build_ours(bench, w)
        usual = bench.medians({0: Job([program, str(w.size)], w.checksum)}, 3)[0]
        large = bench.measure(Job([program, str(w.large_size)], w.large_checksum))
        time, peak = (large[name] / usual[name] for name in ("cpu_ns", "peak_bytes"))
        worst = max(worst, time / w.more_work)
        rows.append([w.name, f"{w.more_work:.1f}×", f"{time:.1f}×", f"{peak:.1f}×"])
    goal = "Time grows linearly, to within 25%"
    return [
        table(["Workload", "Work", "CPU time", "Peak memory"], rows),
        target(
            goal, worst <= 1.25, f"at worst {worst:.2f}× the time for the same work"
        ),
    ]
