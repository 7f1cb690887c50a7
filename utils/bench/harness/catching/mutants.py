"""Drops one root or barrier from real programs, and sees which schedule notices."""

import sys
from collections.abc import Iterable
from statistics import mean

from ..report import table
from ..tools import Bench, execute
from . import subjects
from .schedules import SCHEDULES, Trial
from .subjects import Subject

# How many seeds each schedule is given.
SAMPLED = {"uniform 5%, detectors": 8, "guided, detectors": 32}
EXHAUSTIVE = "exhaustive sweep"

# For each schedule, whether each of its seeds exposes a mutant.
Outcomes = dict[str, list[bool]]


def judge(bench: Bench, trial: Trial, exhaustively: bool) -> Outcomes:
    outcomes = {name: trial.outcomes(SCHEDULES[name], n) for name, n in SAMPLED.items()}
    if exhaustively:
        outcomes[EXHAUSTIVE] = [trial.sweep_exhaustively(bench) == "caught"]
    return outcomes


def share_caught(harmful: list[Outcomes], name: str, seeds: int) -> str:
    """The mean over the mutants, and over disjoint sets of consecutive seeds."""
    caught = mean(
        any(mutant[name][first : first + seeds])
        for mutant in harmful
        for first in range(0, len(mutant[name]), seeds)
    )
    return f"{caught:.1%}"


def measure(bench: Bench, programs: Iterable[Subject], exhaustively: bool) -> list[str]:
    harmful, tried, count = [], 0, 0
    for subject in programs:
        count += 1
        output = execute(subject.build(bench)[0]).stdout
        for mutation in subject.mutations(bench):
            trial = Trial(subject.build(bench, mutation)[0], output, 5, subject.threaded)
            outcomes = judge(bench, trial, exhaustively)
            print(subject.name, mutation, *map(sum, outcomes.values()), file=sys.stderr)
            tried += 1
            if any(map(any, outcomes.values())):
                harmful.append(outcomes)

    rows = [[n, *(share_caught(harmful, n, k) for k in (1, 8))] for n in SAMPLED]
    if exhaustively:
        rows.append([EXHAUSTIVE, "", share_caught(harmful, EXHAUSTIVE, 1)])
    return [
        f"Of {tried} mutants of {count} programs, {len(harmful)} are harmful.",
        table(["Caught in", "1 run", "8 runs"], rows),
    ]


def catch(bench: Bench) -> list[str]:
    return measure(bench, subjects.unseen(bench), exhaustively=True)


def tune(bench: Bench) -> list[str]:
    return measure(bench, subjects.tuning(bench), exhaustively=False)
