"""Compares a batch under Seedpoint with a build of it that never collects."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from .batch import AARCH64, Batch
from .ir import REF

SUPPORT = Path(__file__).resolve().parent.parent / "support"
TIMEOUT_SECONDS = 300
# Emulating the standard algorithm for signed return addresses is very slow.
QEMU = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"]

Command = Sequence[str | Path]


class Failure(Exception):
    """`stage` is "reference" when the fault is the generator's."""

    def __init__(self, stage: str, detail: str) -> None:
        super().__init__(f"{stage}: {detail}")
        self.stage = stage


def execute(stage: str, command: Command) -> subprocess.CompletedProcess[str]:
    words = shlex.join(map(str, command))
    clean = {k: v for k, v in os.environ.items() if not k.startswith("SEEDPOINT_")}
    try:
        result = subprocess.run(
            command,
            env=clean,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(stage, f"{words}\ntook over {TIMEOUT_SECONDS} seconds") from error
    if result.returncode:
        raise Failure(
            stage, f"{words}\nexited {result.returncode}\n{result.stderr[:3000]}"
        )
    return result


def schedules(seed: int) -> list[list[str]]:
    """The last two leave allocation on its inline path, and only the very last
    copies objects as a program with no settings does."""
    verify = "SEEDPOINT_VERIFY=all"
    seeded = [f"SEEDPOINT_SEED={seed}", verify]
    return [
        [
            *seeded,
            "SEEDPOINT_RATE=1",
            f"SEEDPOINT_PROTECT={'1' if seed % 2 else 'poison'}",
        ],
        [*seeded, "SEEDPOINT_POLICY=guided", "SEEDPOINT_PROTECT=1"],
        [verify, "SEEDPOINT_PROTECT=poison"],
        ["SEEDPOINT_NURSERY=4K"],
    ]


@dataclass
class Checker:
    seedpoint: Path
    scratch: Path
    mutation: str | None = None
    moved: int = 0
    supports: dict[tuple[str, ...], Path] = field(default_factory=dict)

    def config(self, what: str) -> str:
        return execute("setup", [self.seedpoint, "config", what]).stdout.strip()

    @cached_property
    def llvm(self) -> Path:
        return Path(self.config("--llvm-bindir"))

    def support(self, *compiler: str | Path, name: str = "support.c") -> Path:
        key = (name, *map(str, compiler))
        if key not in self.supports:
            output = self.scratch / f"support{len(self.supports)}.o"
            execute(
                "compile",
                [*compiler, "-fPIC", "-c", SUPPORT / name, "-o", output],
            )
            self.supports[key] = output
        return self.supports[key]

    def foreign(self, *flags: str) -> Path:
        return self.support(self.llvm / "clang", "-O2", *flags, name="foreign.c")

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_text(text)
        return path

    def expected(self, batch: Batch) -> list[str]:
        source = self.write(
            "reference" + batch.suffix, batch.source().replace(REF, "ptr")
        )
        output = self.scratch / "reference"
        driver = self.llvm / ("clang++" if batch.suffix == ".cpp" else "clang")
        support = self.support(self.llvm / "clang", "-DREFERENCE")
        flags: Command = ["-w", "-DREFERENCE", "-I", SUPPORT, "-fuse-ld=lld"]
        flags = [*flags, *batch.language]
        execute("reference", [driver, *flags, source, support, self.foreign(), "-o", output])
        return [
            execute("reference", [output, str(i)]).stdout
            for i in range(len(batch.programs))
        ]

    def mutate(self, source: Path) -> Path:
        """Asks the plugin to leave out one root or barrier."""
        plain, mutant = self.scratch / "plain.ll", self.scratch / "mutant.ll"
        emit = ["-S", "-emit-llvm", "-O1", "-Xclang", "-disable-llvm-passes", "-w"]
        execute(
            "compile",
            [self.seedpoint, "cc", *emit, "-I", SUPPORT, source, "-o", plain],
        )
        passes = [
            f"-load-pass-plugin={self.config('--plugin')}",
            f"-passes=seedpoint-early<{self.mutation}>",
        ]
        execute("compile", [self.llvm / "opt", *passes, "-S", plain, "-o", mutant])
        return mutant

    def compile(self, batch: Batch) -> Path:
        source = self.write("batch" + batch.suffix, batch.source())
        if self.mutation:
            source = self.mutate(source)
        output = self.scratch / "batch"
        shared = [f for f in batch.flags if f.startswith(("-O", "-flto", "--target"))]
        support = self.support(self.seedpoint, "cc", *shared)
        driver: Command = [self.seedpoint, "c++" if batch.suffix == ".cpp" else "cc"]
        flags: Command = [
            *batch.flags,
            *batch.language,
            "-w",
            "-fverify-intermediate-code",
            "-I",
            SUPPORT,
        ]
        objects = [support, self.foreign(*{AARCH64}.intersection(batch.flags))]
        if batch.second_level and not self.mutation:
            objects.insert(0, self.scratch / "second.o")
            second: Command = [batch.second_level, "-DSECOND", "-c", "-o", objects[0]]
            execute("compile", [*driver, *flags, *second, source])
            flags = [*flags, "-DFIRST"]
        execute("compile", [*driver, *flags, *objects, source, "-o", output])
        return output

    def check(self, batch: Batch) -> None:
        """Raises Failure unless every program agrees under every schedule."""
        expected = self.expected(batch)
        program = self.compile(batch)
        emulator = QEMU if AARCH64 in batch.flags else []
        for index, seed in enumerate(batch.programs):
            for settings in schedules(seed):
                command = ["env", *settings, *emulator, str(program), str(index)]
                result = execute("run", command)
                if result.stdout != expected[index]:
                    difference = f"printed {result.stdout!r}, not {expected[index]!r}"
                    raise Failure("run", f"{shlex.join(command)}\n{difference}")
                if "SEEDPOINT_RATE=1" in settings:
                    moved = re.search(r"exit: .* moved=([1-9]\d*)", result.stderr)
                    if not moved:
                        raise Failure("run", f"{shlex.join(command)}\nmoved nothing")
                    self.moved += int(moved[1])

    def failure(self, batch: Batch) -> Failure | None:
        try:
            self.check(batch)
        except Failure as failure:
            return failure
        return None
