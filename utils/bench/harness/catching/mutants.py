"""Drops one root or barrier from real programs, and sees which schedule notices."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from ..report import table
from ..tools import BENCH, ROOT, Bench, BenchError, Command, Job, execute
from .schedules import RATE_ONE, SCHEDULES, Trial, seeded

SEEDS = (1, 4, 16)
MOST_PER_KIND = 12

# Sized so that a collection at every safepoint takes seconds.
WORKLOAD_SIZES = {"trees": 7, "queue": 5000, "strings": 2000}
LOX_PROGRAMS = [
    "derivative",
    "full-tree",
    "josephus",
    "lazy-primes",
    "merge-sort",
    "queue",
    "search-tree",
    "trampoline",
]


@dataclass(frozen=True)
class Subject:
    """Unoptimised IR, what it links with, and its arguments."""

    name: str
    code: Path
    objects: Command = ()
    arguments: Command = ()

    def build(self, bench: Bench, mutation: str) -> tuple[Command, str]:
        """Gives the command that runs it, and the compiler's warnings."""
        plugin = execute([bench.cc[0], "config", "--plugin"]).stdout.strip()
        code, program = bench.scratch / "mutant.bc", bench.scratch / "mutant"
        passes = f"-passes=seedpoint-early{mutation and f'<{mutation}>'}"
        opt: Command = [bench.llvm / "opt", "-load-pass-plugin", plugin, passes]
        execute([*opt, self.code, "-o", code])
        built = execute([*bench.cc, "-O2", code, *self.objects, "-lm", "-o", program])
        return [program, *self.arguments], built.stderr

    def mutations(self, bench: Bench, kind: str) -> list[str]:
        """All of them, or so many spread evenly."""
        _, warning = self.build(bench, f"{kind}=1000000")
        if not (found := re.search(r"only (\d+)", warning)):
            raise BenchError(f"the plugin did not count for {kind}: {warning}")
        total = int(found[1])
        count = min(total, MOST_PER_KIND)
        return [f"{kind}={1 + i * total // count}" for i in range(count)]


def subjects(bench: Bench) -> Iterator[Subject]:
    unoptimised = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
    for name, size in WORKLOAD_SIZES.items():
        source = BENCH / f"workloads/{name}.c"
        code = bench.build(f"{name}.ll", bench.clang, source, *unoptimised)
        yield Subject(name, code, arguments=[str(size)])
    runtime = [
        bench.build(f"{source.stem}.o", bench.cc, source, "-c")
        for source in sorted((ROOT / "utils/lox/runtime").glob("*.c"))
    ]
    for name in LOX_PROGRAMS:
        source = ROOT / f"utils/lox/tests/programs/{name}.lox"
        code = bench.scratch / f"{name}.lox.ll"
        code.write_text(
            execute([bench.prefix / "bin/lox", source, "--emit-llvm"]).stdout
        )
        yield Subject(f"{name}.lox", code, runtime)


def judge(trial: Trial) -> dict[str, int | None]:
    """The first seed of each schedule that exposes a mutant."""
    first = {n: trial.first_failure(s, SEEDS[-1]) for n, s in SCHEDULES.items()}
    first["rate 1, detectors"] = trial.first_failure(RATE_ONE, 1)
    first["no schedule"] = 1 if trial.fails({}) else None
    return first


def catch(bench: Bench) -> list[str]:
    everything = {"no schedule": {"SEEDPOINT_STATS": "1"}} | {
        name: seeded(settings, 1)
        for name, settings in (SCHEDULES | {"rate 1, detectors": RATE_ONE}).items()
    }
    harmful, costs, tried = [], [], 0
    for subject in subjects(bench):
        command, _ = subject.build(bench, "")
        output = execute(command).stdout
        jobs = {name: Job(command, settings=s) for name, s in everything.items()}
        costs.append(bench.medians(jobs, 1))
        limit = 5 + 5e-9 * max(run["wall_ns"] for run in costs[-1].values())
        for kind in ("drop-root", "drop-barrier"):
            for mutation in subject.mutations(bench, kind):
                first = judge(Trial(subject.build(bench, mutation)[0], output, limit))
                print(subject.name, mutation, *first.values(), file=sys.stderr)
                tried += 1
                if any(first.values()):
                    harmful.append(first)

    def row(name: str) -> list[str]:
        firsts = [seed for mutant in harmful if (seed := mutant[name])]
        shares = [f"{sum(s <= n for s in firsts) / len(harmful):.0%}" for n in SEEDS]
        collections = median(run[name]["scheduled"] for run in costs)
        time = geometric_mean(
            run[name]["cpu_ns"] / run["no schedule"]["cpu_ns"] for run in costs
        )
        return [name, *shares, f"{collections:,.0f}", f"{time:.1f}x"]

    header = ["Caught in", *(f"{n} seed{'s' * (n > 1)}" for n in SEEDS)]
    return [
        f"Of {tried} mutants of {len(costs)} programs, {len(harmful)} are harmful.",
        table([*header, "Collections", "CPU time"], map(row, everything)),
    ]
