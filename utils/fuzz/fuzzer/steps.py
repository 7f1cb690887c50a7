"""Builds the plugin without each of its steps in turn, and reports any step that
the compiler's tests do not miss. The checker is off too, so tests must notice."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .check import Failure, execute

ROOT = Path(__file__).resolve().parents[3]
# The functions that do nothing but put steps in order.
DRIVERS = {
    "early/Early.cpp": ["void runEarlyPhase(", "void resumeAtLinkTime("],
    "late/Late.cpp": ["void lower(", "void makeMovesExplicit(", "void runLatePhase("],
    "late/Polls.cpp": ["Summary run("],
    "Pipeline.cpp": ["PreservedAnalyses run(Function", "void finishFile("],
}
CALL = re.compile(r"^ +(?:(?:bool )?Changed \|?= )?(\w+\([^;{}]*\));$", re.M)
# These tidy up, and a program is the same without them.
NOT_STEPS = ("discardIfRefused", "removeUnreachableBlocks", "to_vector")
TESTS = ":: (compiler/|boundary/)"
# These take a second, and miss nearly every step.
QUICK = "pipeline/steps-|polls/(polls-|vectorised)|/refused-"


@dataclass(frozen=True)
class Step:
    file: str
    name: str
    source: str  # the file's text without the step


def without(text: str, call: re.Match[str]) -> str:
    start, end = call.span(1)
    return f"{text[:start]}(false && ({call[1]}, true)){text[end:]}"


def steps() -> Iterator[Step]:
    for file, drivers in DRIVERS.items():
        text = (ROOT / "llvm-pass" / file).read_text()
        for driver in drivers:
            start = text.index(driver)
            indent = text[text.rindex("\n", 0, start) + 1 : start]
            for call in CALL.finditer(text, start, text.index(f"\n{indent}}}", start)):
                name = call[1].partition("(")[0]
                if name not in NOT_STEPS:
                    line = text.count("\n", 0, call.start(1)) + 1
                    yield Step(file, f"{file}:{line} {name}", without(text, call))


class Mutant:
    """A copy of the build, whose passes are linked from its objects."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder = build, folder
        for part in ("bin", "lib", "include"):
            shutil.copytree(build / part, folder / part)
        site = (build / "lit-tests/lit.site.cfg.py").read_text()
        (folder / "lit-tests").mkdir()
        (folder / "lit-tests/lit.site.cfg.py").write_text(
            site.replace(str(build), str(folder))
        )
        listing = execute("setup", ["ninja", "-C", build, "-t", "commands"]).stdout
        self.commands = [
            shlex.split(line.removeprefix(": &&").removesuffix("&& :"))
            for line in listing.splitlines()
            if "SeedpointLLVM.dir" in line
        ]

    def run_changed(self, command: list[str], changes: dict[str, str]) -> None:
        words = [changes.get(word, word) for word in command]
        execute("build", ["env", "-C", self.build, *words])

    def compile(self, file: str, text: str, name: str) -> dict[str, str]:
        """Returns what to change in the link for the new object."""
        source = str(ROOT / "llvm-pass" / file)
        command = next(c for c in self.commands if c[-1] == source)
        copy = self.folder / f"{name}.cpp"
        copy.write_text(text)
        objects = {command[command.index("-o") + 1]: f"{copy}.o"}
        depends = {command[command.index("-MF") + 1]: f"{copy}.d"}
        self.run_changed([*command, "-w"], {source: str(copy)} | objects | depends)
        return objects

    def link(self, objects: dict[str, str]) -> None:
        command = next(c for c in self.commands if "-shared" in c)
        library = command[command.index("-o") + 1]
        kept = [word for word in command if "--dependency-file" not in word]
        self.run_changed(kept, objects | {library: str(self.folder / library)})

    def first_failure(self, tests: str) -> str | None:
        tool = self.folder / "bin/seedpoint"
        llvm = Path(execute("setup", [tool, "config", "--llvm-bindir"]).stdout.strip())
        lit = llvm / "lit"
        lit = lit if lit.exists() else llvm / "../build/utils/lit/lit.py"
        options = ["-s", "--max-failures=1", "--timeout=90", "--filter", tests]
        options += ["--filter-out", "checker-runs"]
        command = ["/usr/bin/python3", str(lit), *options, f"{self.folder}/lit-tests"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        failed = re.search(r"^(?:FAIL|TIMEOUT): Seedpoint :: (\S+)", result.stdout, re.M)
        if result.returncode and not failed:
            raise Failure("lit", result.stdout + result.stderr)
        return failed[1] if failed else None


def unchecked(pipeline: str) -> str:
    return pipeline.replace("    verifyLowered(M, FAM);", "    return;")


def main() -> int:
    parser = argparse.ArgumentParser(prog="utils/fuzz/steps", description=__doc__)
    build = ROOT / os.environ.get("BUILD_DIR", "build")
    parser.add_argument("--build", type=Path, default=build, help="a build with tests")
    parser.add_argument("--only", default="", metavar="REGEX", help="steps to try")
    options = parser.parse_args()
    chosen = [step for step in steps() if re.search(options.only, step.name)]
    missed = 0
    with tempfile.TemporaryDirectory(prefix="seedpoint-steps-") as scratch:
        mutant = Mutant(options.build.resolve(), Path(scratch))
        pipeline = unchecked((ROOT / "llvm-pass/Pipeline.cpp").read_text())
        no_checker = mutant.compile("Pipeline.cpp", pipeline, "unchecked")
        mutant.link(no_checker)
        if test := mutant.first_failure(TESTS):
            raise Failure("control", f"{test} fails with every step on")
        for step in chosen:
            step_off = mutant.compile(step.file, unchecked(step.source), "step")
            mutant.link(no_checker | step_off)
            test = mutant.first_failure(QUICK) or mutant.first_failure(TESTS)
            missed += bool(test)
            print(f"{step.name}: {test or 'NO TEST FAILS'}", flush=True)
    print(f"{missed} of {len(chosen)} steps are missed by a test")
    return 0 if chosen and missed == len(chosen) else 1


try:
    sys.exit(main())
except (OSError, Failure) as error:
    print(f"utils/fuzz/steps: error: {error}", file=sys.stderr)
    sys.exit(2)
