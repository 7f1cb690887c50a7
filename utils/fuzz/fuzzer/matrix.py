"""Builds the compiler's C and C++ cases, and random programs, in each way that
distributions and developers do. Each cell must be right, or refused with a reason."""

import argparse
import os
import re
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from .batch import SIZE, Batch, make_batch
from .builds import Build, all_builds
from .check import SUPPORT, Checker, Command, Failure, execute

ROOT = Path(__file__).resolve().parents[3]
TESTS = ROOT / "lit-tests"
# A case that needs no flags of its own.
CASE = re.compile(r"RUN: (?:env RATE=(\S+) )?%run_case %t (\S+) c(?:c|\+\+) %s$", re.M)


@dataclass(frozen=True)
class Case:
    source: Path
    expected: str
    rate: str


@dataclass(frozen=True)
class Program:
    """`runs` pairs a run's arguments with what it must print."""

    source: Path
    inputs: Command
    runs: list[tuple[list[str], str]]
    rate: str = "1"


def cases() -> Iterator[tuple[str, Case]]:
    for source in sorted(TESTS.glob("compiler/*/*.c*")):
        text = source.read_text()
        if (found := CASE.search(text)) and "REQUIRES:" not in text:
            name = str(source.relative_to(TESTS / "compiler"))
            yield name, Case(source, found[2] + "\n", found[1] or "1")


def random_batches(seed: int, count: int) -> Iterator[tuple[str, Batch]]:
    """IR has no use for most of the flags, so these are all C or C++."""
    first = seed * SIZE
    while count:
        batch = make_batch(list(range(first, first + SIZE)), False, set())
        if batch.suffix != ".ll":
            count -= 1
            yield f"random-{first}", batch
        first += SIZE


class Cell:
    """One program in one build."""

    def __init__(self, checker: Checker, subject: Case | Batch, build: Build) -> None:
        self.checker, self.build = checker, build
        self.output = checker.scratch / "cell"
        self.has_support = False
        if isinstance(subject, Case):
            inputs: Command = ["-I", TESTS / "Inputs"]
            runs: list[tuple[list[str], str]] = [([], subject.expected)]
            self.program = Program(subject.source, inputs, runs, subject.rate)
            return
        source = checker.write("batch" + subject.suffix, subject.source())
        inputs = ["-I", SUPPORT, checker.foreign(), *subject.language]
        self.has_support = True
        runs = [([str(i)], text) for i, text in enumerate(checker.expected(subject))]
        self.program = Program(source, inputs, runs)

    def compile(self, *flags: str) -> None:
        source = self.program.source
        driver = "c++" if source.suffix == ".cpp" else "cc"
        checked = ["-w", "-fverify-intermediate-code", "-o", str(self.output)]
        options = [*shlex.split(self.build.flags), *flags, *checked]
        command: Command = [self.checker.seedpoint, driver, *options]
        if self.has_support:
            # It is C, whatever the program is.
            support = self.checker.scratch / "cell-support.o"
            build: Command = [self.checker.seedpoint, "cc", *options, "-o", support]
            execute("compile", [*build, "-c", SUPPORT / "support.c"])
            command = [*command, support]
        execute("compile", [*command, source, *self.program.inputs])

    def run(self, *settings: str) -> None:
        # Leaks are no fault here, and each run starts a profile of its own.
        environment = [
            "LSAN_OPTIONS=detect_leaks=0",
            f"LLVM_PROFILE_FILE={self.checker.scratch}/%p.profraw",
        ]
        for arguments, expected in self.program.runs:
            command = ["env", *environment, *settings, str(self.output), *arguments]
            result = execute("run", command)
            if result.stdout != expected:
                raise Failure("run", f"printed {result.stdout!r}, not {expected!r}")
            if settings and not re.search(r"exit: .* moved=[1-9]", result.stderr):
                raise Failure("run", f"{shlex.join(command)}\nmoved nothing")

    def instrumented_profile(self) -> str:
        self.compile("-fprofile-generate")
        self.run()
        merged = self.checker.scratch / "cell.profile"
        raw = sorted(self.checker.scratch.glob("*.profraw"))
        tool = self.checker.llvm / "llvm-profdata"
        execute("profile", [tool, "merge", *raw, "-o", merged])
        return f"-fprofile-use={merged}"

    def sampled_profile(self) -> str:
        """Sampling needs hardware counters, so this one is made up. Any profile
        must give a right program, and this makes lines hot, cold and indirect."""
        self.compile("-O0")
        listing = execute("profile", [self.checker.llvm / "llvm-nm", self.output])
        names = re.findall(r" [TtW] ((?:_Z|[a-z])\w+)$", listing.stdout, re.M)
        random, lines = Random(self.program.source.name), []
        for name in dict.fromkeys(names):
            lines.append(f"{name}:1000000:100000")
            for line in range(40):
                count = random.choice([0, 10, 100000])
                lines.append(f" {line}: {count} {random.choice(names)}:{count}")
        profile = self.checker.write("cell.profile", "\n".join(lines) + "\n")
        return f"-fprofile-sample-use={profile}"

    def judge(self) -> str:
        """Returns "right" or "refused", or raises Failure."""
        for pattern in ("*.profraw", "*.gcda"):
            for stale in self.checker.scratch.glob(pattern):
                stale.unlink()
        try:
            if self.build.profile == "instrumented":
                self.compile(self.instrumented_profile())
            elif self.build.profile == "sampled":
                self.compile(self.sampled_profile())
            else:
                self.compile()
        except Failure as failure:
            if self.build.refusal and self.build.refusal in str(failure):
                return "refused"
            raise
        self.run()
        detectors = ["SEEDPOINT_PROTECT=1", "SEEDPOINT_VERIFY=1"]
        self.run("SEEDPOINT_SEED=1", f"SEEDPOINT_RATE={self.program.rate}", *detectors)
        return "right"


def main() -> int:
    builds = all_builds()
    parser = argparse.ArgumentParser(prog="utils/fuzz/matrix", description=__doc__)
    add = parser.add_argument
    folder = ROOT / os.environ.get("BUILD_DIR", "build")
    add("--build", type=Path, default=folder, help="Seedpoint's build or prefix")
    add("--seed", type=int, default=1, help="chooses programs and the sample")
    add("--batches", type=int, default=3, help="of random programs (default: 3)")
    add("--sample", type=int, metavar="N", help="only N programs for each build")
    add("--row", action="append", choices=builds, help="only this build")
    add("--program", default="", metavar="TEXT", help="only names that contain it")
    options = parser.parse_args()

    found: list[tuple[str, Case | Batch]] = [*cases()]
    found += random_batches(options.seed, options.batches)
    found = [(name, subject) for name, subject in found if options.program in name]
    if not found:
        parser.error(f"no program's name contains '{options.program}'")
    print(f"seed {options.seed}", flush=True)
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="seedpoint-matrix-") as scratch:
        checker = Checker(options.build.resolve() / "bin/seedpoint", Path(scratch))
        for row in options.row or builds:
            size = min(options.sample or len(found), len(found))
            verdicts: Counter[str] = Counter()
            for name, subject in Random(f"{options.seed} {row}").sample(found, size):
                try:
                    verdicts[Cell(checker, subject, builds[row]).judge()] += 1
                except Failure as failure:
                    verdicts["wrong"] += 1
                    print(f"FAIL: --row {row} --program {name}\n{failure}")
            counts = ", ".join(f"{n} {verdict}" for verdict, n in verdicts.items())
            print(f"{row}: {counts}", flush=True)
            total += verdicts
    print(", ".join(f"{total[v]} {v}" for v in ("right", "refused", "wrong")))
    return 1 if total["wrong"] else 0


try:
    sys.exit(main())
except (OSError, Failure) as error:
    print(f"utils/fuzz/matrix: error: {error}", file=sys.stderr)
    sys.exit(2)
