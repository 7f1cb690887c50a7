"""Builds programs, and measures them in turns."""

import os
import re
import shlex
import statistics
import subprocess
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent.parent
MIB = 1 << 20

Key = TypeVar("Key", bound=Hashable)
Command = Sequence[str | Path]
Figures = dict[str, float]


class BenchError(Exception):
    """A command failed, or printed the wrong checksum."""


def execute(command: Command, **settings: str) -> subprocess.CompletedProcess[str]:
    """Runs a command with no collector's settings but those given."""
    tuning = ("SEEDPOINT_", "GC_", "MIMALLOC_", "OCAMLRUNPARAM", "JAVA_TOOL_", "GOGC")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(tuning)}
    result = subprocess.run(
        command, env=inherited | settings, capture_output=True, text=True, check=False
    )
    if result.returncode:
        words = shlex.join(map(str, command))
        raise BenchError(f"{words} exited {result.returncode}:\n{result.stderr}")
    return result


@dataclass(frozen=True)
class Job:
    """A command to measure, and what it must print."""

    command: Command
    checksum: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    repeat: int = 1


@dataclass
class Bench:
    """Where the product is, where to build, and how often to run."""

    prefix: Path
    scratch: Path
    runs: int
    only: Sequence[str]
    files: dict[str, str] = field(default_factory=dict)

    @property
    def cc(self) -> Command:
        return [self.prefix / "bin/seedpoint", "cc"]

    @cached_property
    def llvm(self) -> Path:
        query: Command = [self.prefix / "bin/seedpoint", "config", "--llvm-bindir"]
        return Path(execute(query).stdout.strip())

    @cached_property
    def plugin(self) -> Path:
        query: Command = [self.prefix / "bin/seedpoint", "config", "--plugin"]
        return Path(execute(query).stdout.strip())

    @property
    def clang(self) -> Command:
        return [self.llvm / "clang", "-I", self.prefix / "include"]

    @cached_property
    def launcher(self) -> Path:
        return self.build("measure", self.clang, BENCH / "probes/measure.c", "-static")

    def build(self, name: str, compiler: Command, *arguments: str | Path) -> Path:
        output = self.scratch / name
        execute([*compiler, "-O2", *arguments, "-o", output])
        return output

    def measure(self, job: Job) -> Figures:
        """Gives each `name=number` that one run prints on standard error."""
        result = execute([self.launcher, str(job.repeat), *job.command], **job.settings)
        if job.checksum is not None and result.stdout != f"{job.checksum}\n":
            words = shlex.join(map(str, job.command))
            raise BenchError(f"{words} printed {result.stdout!r}, not {job.checksum}")
        figures = {k: float(v) for k, v in re.findall(r"(\w+)=(\d+)\b", result.stderr)}
        if java_pauses := re.findall(r"Pause .* ([\d.]+)ms$", result.stderr, re.M):
            figures["pause_ns"] = max(map(float, java_pauses)) * 1e6
        return figures

    def medians(self, jobs: Mapping[Key, Job], runs: int) -> dict[Key, Figures]:
        """Takes turns, so that a slow spell of the machine falls on every job."""
        samples: dict[Key, list[Figures]] = {key: [] for key in jobs}
        for _ in range(runs):
            for key, job in jobs.items():
                samples[key].append(self.measure(job))
        return {
            key: {name: statistics.median(f[name] for f in taken) for name in taken[0]}
            for key, taken in samples.items()
        }
