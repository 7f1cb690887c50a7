"""The rows of the matrix: ways that distributions and developers build code."""

from dataclasses import dataclass
from typing import Literal

from .check import execute

SHADOWS = "cannot follow what the collector moves"


@dataclass(frozen=True)
class Build:
    flags: str
    # Where its profile comes from, if it uses one.
    profile: Literal["instrumented", "sampled"] | None = None
    # The reason with which Seedpoint may refuse a program.
    refusal: str | None = None


def hardened_flags() -> str:
    """What a Debian package gets when it asks for all hardening."""
    query = ["env", "DEB_BUILD_MAINT_OPTIONS=hardening=+all", "dpkg-buildflags"]
    return " ".join(
        execute("setup", [*query, "--get", kind]).stdout.strip()
        for kind in ("CPPFLAGS", "CFLAGS", "LDFLAGS")
    )


def all_builds() -> dict[str, Build]:
    fortify = "-O2 -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS"
    return {
        "debian": Build(hardened_flags()),
        "fortify": Build(f"{fortify} -fstack-clash-protection"),
        "Og": Build("-Og -g"),
        "Os": Build("-Os"),
        "native": Build("-O3 -march=native"),
        "no-builtin": Build("-O2 -fno-builtin"),
        "merge": Build("-O2 -Xclang -fmerge-functions"),
        # A hook may collect, so no traced function is a leaf.
        "trace": Build(
            "-O2 -finstrument-functions-after-inlining", refusal="after a safepoint"
        ),
        "lto": Build("-O2 -flto"),
        "thin-lto": Build("-O2 -flto=thin"),
        "pgo": Build("-O2", profile="instrumented"),
        "sampled-pgo": Build("-O2 -gline-tables-only", profile="sampled"),
        "gcov": Build("-O1 --coverage"),
        "coverage": Build("-O2 -fprofile-instr-generate -fcoverage-mapping"),
        "asan": Build("-O1 -fsanitize=address"),
        "hwasan": Build("-O1 -fsanitize=hwaddress", refusal="puts tags in"),
        "hwasan-aliasing": Build(
            "-O1 -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing"
        ),
        "lsan": Build("-O2 -fsanitize=leak"),
        "ubsan": Build("-O2 -fsanitize=undefined"),
        "tsan": Build("-O2 -fsanitize=thread"),
        "msan": Build("-O2 -fsanitize=memory", refusal=SHADOWS),
        "nsan": Build("-O2 -fsanitize=numerical", refusal=SHADOWS),
        "tysan": Build("-O2 -fsanitize=type", refusal=SHADOWS),
        "dfsan": Build("-O2 -fsanitize=dataflow", refusal=SHADOWS),
        "rtsan": Build("-O2 -fsanitize=realtime"),
        "fuzzer": Build("-O2 -fsanitize=fuzzer-no-link"),
        "safe-stack": Build("-O2 -fsanitize=safe-stack"),
        "cfi": Build("-O2 -flto -fvisibility=hidden -fsanitize=cfi"),
    }
