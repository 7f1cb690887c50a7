"""Programs that are compiled together, to share the cost of starting clang.

A seed alone decides its program, its language and its options.
"""

from dataclasses import dataclass
from random import Random

from . import ir, program
from .model import Statement

SIZE = 8

# TAG_MASK, TAG and IMMEDIATE: the default, tagged references, and NaN-boxing.
TAGGINGS = [(7, 0, 1), (3, 1, 2), (0xFFFF << 48, 0xFFFC << 48, 0x7FF8 << 48)]
OPTIONS = [
    ("-g",),
    ("-fPIC",),
    ("-mavx2",),
    ("-fno-omit-frame-pointer",),
    ("-fstack-protector-all",),
    ("-fexceptions",),
    ("-fno-strict-aliasing",),
    ("-fuse-ld=lld",),
    ("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"),
]
LINKING = [("-flto",), ("-flto=thin",), ("-static",), ("-fno-pie", "-no-pie"), ("-s",)]
# Each changes how frames or calls are laid out. Half of all batches get two.
UNUSUAL = [
    "-Oz",
    "-fno-inline",
    "-fno-plt",
    "-fstack-clash-protection",
    "-ftrivial-auto-var-init=pattern",
    "-fzero-call-used-regs=all",
    "-mavx512f",
    "-mstackrealign",
]
# These need an x86-64 processor with that feature.
FEATURES = {"-mavx2": "avx2", "-mavx512f": "avx512f"}
AARCH64 = "--target=aarch64-linux-gnu"


@dataclass(frozen=True)
class Batch:
    suffix: str
    flags: tuple[str, ...]
    tagging: tuple[int, int, int]
    programs: dict[int, Statement]
    # The level of the second file, if the source is compiled as two.
    second_level: str | None = None

    @property
    def language(self) -> list[str]:
        """The flags that its source needs in any build."""
        return ["-std=gnu++20"] if self.suffix == ".cpp" else []

    def source(self) -> str:
        seeds = list(self.programs)
        if self.suffix == ".ll":
            head = [ir.PRELUDE]
            entries = ", ".join(f"ptr @program_{seed}" for seed in seeds)
            table = f"@programs = constant [{len(seeds)} x ptr] [{entries}]"
        else:
            names = ("TAG_MASK", "TAG", "IMMEDIATE")
            head = [f"#define {n} {bits:#x}ul" for n, bits in zip(names, self.tagging)]
            head += ['#include "support.h"', '#include "stacks.h"']
            entries = ", ".join(f"program_{seed}" for seed in seeds)
            table = f"void (*const programs[])(void) = {{{entries}}};"
            table = f"#ifndef SECOND\n{table}\n#endif"
        body = (line for p in self.programs.values() for line in p.lines())
        return "\n".join([*head, *body, table, ""])


def make_batch(seeds: list[int], cross: bool, features: set[str]) -> Batch:
    """All of `seeds` have the same quotient by SIZE."""
    random = Random(f"batch {seeds[0] // SIZE}")
    suffix = random.choice([".c", ".c", ".c", ".cpp", ".cpp", ".ll"])
    flags = [random.choice(["-O0", "-O1", "-O2", "-O2", "-O3", "-Os"])]
    flags += [flag for option in OPTIONS if random.random() < 0.2 for flag in option]
    if random.random() < 0.3:
        flags += random.choice(LINKING)
    tagging = random.choice(TAGGINGS)
    if random.random() < 0.5:
        flags += random.sample(UNUSUAL, 2)
    if cross:
        flags.append(AARCH64)
    lacking = {f for f, name in FEATURES.items() if cross or name not in features}
    flags = [flag for flag in flags if flag not in lacking]
    two_files = suffix != ".ll" and random.random() < 0.3
    second_level = random.choice(["-O0", "-O2"]) if two_files else None
    programs = {
        seed: ir.generate(seed)
        if suffix == ".ll"
        else program.generate(seed, suffix == ".cpp", two_files)
        for seed in seeds
    }
    return Batch(suffix, tuple(flags), tagging, programs, second_level)
