#!/usr/bin/env python3
"""Usage: check-layers.py ROOT

Fails if a file includes a header from a folder that it may not use, or if a
folder has no place in the order. docs/architecture.md draws the same order.
"""

import os
import re
import sys
from pathlib import Path

# A folder of the runtime may use those before it.
RUNTIME = """include arch base os unwind results settings schedule interleave
             run detect heap roots threads inspect collect api""".split()

# A folder of the plugin may use those listed. "." is the files at the top.
STEPS = ["early", "late", "verify", "maps"]
PLUGIN: dict[str, list[str]] = {
    "include": [],
    "support": ["include"],
    **{step: ["include", "support"] for step in STEPS},
    "clang": ["include", "support"],
    ".": ["include", "support", *STEPS],
    "embed": ["include", "support", *STEPS, "."],
}

ALLOWED: dict[str, dict[str, list[str]]] = {
    "runtime": {name: RUNTIME[:index] for index, name in enumerate(RUNTIME)},
    "llvm-pass": PLUGIN,
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SUFFIXES = {".c", ".cpp", ".def", ".h", ".hpp", ".inc", ".S"}


def folder_of(path: Path, tree: Path) -> str:
    parts = Path(os.path.relpath(path, tree)).parts
    return parts[0] if len(parts) > 1 else "."


def check(tree: Path, allowed: dict[str, list[str]]) -> list[str]:
    problems = []
    for path in sorted(p for p in tree.rglob("*") if p.suffix in SUFFIXES):
        name = path.relative_to(tree.parent)
        user = folder_of(path, tree)
        if user not in allowed:
            problems.append(f"{name}: {user}/ has no place in the layer order")
            continue
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            match = INCLUDE.match(line)
            if not match:
                continue
            for header in (path.parent / match[1], tree / match[1]):
                used = folder_of(header, tree)
                if header.is_file() and used not in [user, *allowed[user]]:
                    problems.append(f"{name}:{number}: {user}/ may not use {used}/")
                    break
    return problems


def main() -> int:
    root = Path(sys.argv[1])
    problems = [p for name in ALLOWED for p in check(root / name, ALLOWED[name])]
    print(*problems, f"{len(problems)} out of order", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
