"""Compiles random valid programs with Seedpoint, runs them with a collection at
every safepoint, and compares them with builds that never collect."""

import argparse
import os
import shlex
import sys
import tempfile
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from .batch import SIZE, Batch, make_batch
from .check import Checker, Failure

ROOT = Path(__file__).resolve().parents[3]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/fuzz/run", description=__doc__)
    add = parser.add_argument
    build = ROOT / os.environ.get("BUILD_DIR", "build")
    add("--seed", type=positive, default=1, help="the first program (default: 1)")
    add("--count", type=positive, default=100, help="how many programs (default: 100)")
    add(
        "--build",
        type=Path,
        default=build,
        help="Seedpoint's build or installed prefix",
    )
    add("--aarch64", action="store_true", help="cross-compile, and run under qemu")
    add("--keep", type=Path, metavar="DIR", help="save each failing program there")
    add("--reduce", action="store_true", help="first drop what a failure does not need")
    add("--print", action="store_true", help="print the programs and run nothing")
    add("--mutate", metavar="drop-root=K|drop-barrier=K", help="give the plugin a bug")
    options = parser.parse_args()
    if options.reduce and not options.keep:
        parser.error("--reduce needs --keep")
    return options


def isolate(checker: Checker, batch: Batch, failure: Failure) -> tuple[Batch, Failure]:
    """The first program that fails alone, or else the whole batch."""
    if len(batch.programs) > 1:
        for seed, program in batch.programs.items():
            alone = replace(batch, programs={seed: program})
            if found := checker.failure(alone):
                return alone, found
    return batch, failure


def reduce(checker: Checker, batch: Batch, failure: Failure) -> Failure:
    """Leaves out statements for as long as the same stage fails."""
    # Without one of its stores, an IR program would load garbage.
    progress = batch.suffix != ".ll" or failure.stage == "compile"
    while progress:
        progress = False
        for program in batch.programs.values():
            for statement in program.descendants():
                statement.omitted = True
                found = checker.failure(batch)
                if found and found.stage == failure.stage:
                    failure, progress = found, True
                else:
                    statement.omitted = False
    return failure


def main() -> int:
    options = parse_options()
    seeds = range(options.seed, options.seed + options.count)
    features = set(Path("/proc/cpuinfo").read_text().split())
    batches = (
        make_batch(list(group), options.aarch64, features)
        for _, group in groupby(seeds, lambda seed: seed // SIZE)
    )
    if options.print:
        sys.stdout.writelines(batch.source() for batch in batches)
        return 0

    print(f"seeds {seeds[0]} to {seeds[-1]}", flush=True)
    passed = failed = 0
    with tempfile.TemporaryDirectory(prefix="seedpoint-fuzz-") as scratch:
        checker = Checker(
            options.build / "bin/seedpoint", Path(scratch), options.mutate
        )
        for batch in batches:
            failure = checker.failure(batch)
            if not failure:
                passed += len(batch.programs)
                continue
            failed += 1
            batch, failure = isolate(checker, batch, failure)
            if options.reduce:
                failure = reduce(checker, batch, failure)
            first = min(batch.programs)
            print(f"FAIL: --seed {first} --count {len(batch.programs)}", end=" ")
            second = f", second file {batch.second_level}" if batch.second_level else ""
            flags = shlex.join(batch.flags) + second
            print(f"({batch.suffix} {flags})\n{failure}", flush=True)
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{first}{batch.suffix}").write_text(batch.source())
    print(
        f"{passed} programs passed, {failed} batches failed, {checker.moved} objects moved"
    )
    return 1 if failed else 0


try:
    sys.exit(main())
except OSError as error:
    print(f"utils/fuzz/run: error: {error}", file=sys.stderr)
    sys.exit(2)
