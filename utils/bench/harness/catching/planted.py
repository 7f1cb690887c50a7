"""Programs with one rooting bug each, and programs with none."""

from pathlib import Path

from ..report import table
from ..tools import ROOT, Bench, execute
from ..workloads import WORKLOADS
from .schedules import DETECTORS, GUIDED, SCHEDULES, Trial

SOURCES = sorted((ROOT / "lit-tests/detect/planted").glob("*.c"))
SEEDS = 100

# A hundred verified runs of each at its full size would take hours.
SMALL_SIZES = {
    "trees": 12,
    "table": 30000,
    "rbtree": 2,
    "lists": 2,
    "queue": 120000,
    "boxes": 3,
    "strings": 40000,
    "threads": 120,
}


def build(bench: Bench, source: Path, *words: str, size: int | None = None) -> Trial:
    include = ROOT / "lit-tests/Inputs"
    program = bench.build(source.stem, bench.cc, source, "-I", include, *words)
    command = [str(program), *([str(size)] if size else [])]
    return Trial(command, execute(command).stdout)


def catch(bench: Bench) -> list[str]:
    names = ["uniform 5%", "guided", "guided, detectors"]
    caught = {}
    for source in SOURCES:
        trial = build(bench, source)
        caught[source.stem] = [trial.failures(SCHEDULES[n], SEEDS) for n in names]
    rows = [[f"`{name}`", *map(str, counts)] for name, counts in caught.items()]
    return [table([f"Seeds that fail, of {SEEDS}", *names], rows)]


def false_alarms(bench: Bench) -> list[str]:
    trials = [build(bench, source, "-DFIXED") for source in SOURCES]
    trials += [build(bench, w.source, size=SMALL_SIZES[w.name]) for w in WORKLOADS]
    alarms = sum(trial.failures(GUIDED | DETECTORS, SEEDS) for trial in trials)
    return [
        f"False alarms: {alarms} in {SEEDS * len(trials):,} runs, which are {SEEDS} "
        f"guided seeds with detectors on {len(SOURCES)} fixed programs and "
        f"{len(WORKLOADS)} benchmarks at about 1% of their size."
    ]
