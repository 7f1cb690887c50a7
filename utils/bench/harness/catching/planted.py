"""Programs with one rooting bug each, and programs with none."""

from pathlib import Path

from ..report import table
from ..tools import ROOT, Bench, execute
from .schedules import DETECTORS, GUIDED, SCHEDULES, Trial
from .subjects import unseen

SOURCES = sorted((ROOT / "lit-tests/detect/planted").glob("*.c"))
SEEDS = 32


def build(bench: Bench, source: Path, *words: str) -> Trial:
    include = ROOT / "lit-tests/Inputs"
    program = bench.build(source.stem, bench.cc, source, "-I", include, *words)
    return Trial([program], execute([program]).stdout)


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
    small = []
    for subject in unseen(bench):
        command, _ = subject.build(bench)
        small.append(Trial(command, execute(command).stdout, 60, subject.threaded))
    alarms = sum(trial.failures(GUIDED | DETECTORS, SEEDS) for trial in trials + small)
    proved = [trial.sweep_exhaustively(bench) for trial in small].count("proved")
    return [
        f"Without their bugs, the programs of both tables give {alarms} alarms in "
        f"{SEEDS * len(trials + small):,} guided runs with detectors. An exhaustive "
        f"sweep proves {proved} of the {len(small)} that the mutants come from."
    ]
