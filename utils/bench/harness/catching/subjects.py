"""The programs that mutants are made from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..tools import BENCH, ROOT, Bench, BenchError, Command, execute

MOST_PER_KIND = 6
UNOPTIMISED = ["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]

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
    threaded: bool = False

    def build(self, bench: Bench, mutation: str = "") -> tuple[Command, str]:
        """Gives the command that runs it, and the compiler's warnings."""
        code = bench.scratch / "mutant.bc"
        program = bench.scratch / f"{self.name}.{mutation or 'sound'}"
        passes = f"-passes=seedpoint-early{mutation and f'<{mutation}>'}"
        opt: Command = [bench.llvm / "opt", "-load-pass-plugin", bench.plugin, passes]
        execute([*opt, self.code, "-o", code])
        built = execute([*bench.cc, "-O2", code, *self.objects, "-lm", "-o", program])
        return [program, *self.arguments], built.stderr

    def mutations(self, bench: Bench) -> Iterator[str]:
        """All of each kind, or so many spread evenly."""
        for kind in ("drop-root", "drop-barrier"):
            _, warning = self.build(bench, f"{kind}=1000000")
            if not (found := re.search(r"only (\d+)", warning)):
                raise BenchError(f"the plugin did not count for {kind}: {warning}")
            total = int(found[1])
            count = min(total, MOST_PER_KIND)
            yield from (f"{kind}={1 + i * total // count}" for i in range(count))


def compile_c(bench: Bench, source: Path) -> Path:
    # Only the clang plugin sees which members a union has.
    return bench.build(f"{source.stem}.ll", bench.cc, source, *UNOPTIMISED)


def unseen(bench: Bench) -> Iterator[Subject]:
    """Programs for measuring a policy, and never for tuning one."""
    for source in sorted((BENCH / "subjects").glob("*.c")):
        threaded = "pthread_create" in source.read_text("utf-8")
        yield Subject(source.stem, compile_c(bench, source), threaded=threaded)


def tuning(bench: Bench) -> Iterator[Subject]:
    """Programs for tuning."""
    for name, size in WORKLOAD_SIZES.items():
        code = compile_c(bench, BENCH / f"workloads/{name}.c")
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
