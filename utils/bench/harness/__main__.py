"""Measures Seedpoint beside its peers, and prints the tables."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import (
    boundary,
    compiler,
    fibers,
    inspection,
    interior,
    overheads,
    sweeps,
    turnover,
    unions,
    workloads,
)
from .report import replace_section
from .tools import ROOT, Bench, BenchError, execute

SECTIONS: dict[str, Callable[[Bench], list[str]]] = {
    "workloads": workloads.compare,
    "survivors": workloads.survivors,
    "unions": unions.compare,
    "interior": interior.cost,
    "pauses": turnover.pauses,
    "heap-sizes": turnover.heap_sizes,
    "growth": workloads.growth,
    "polls": overheads.polls,
    "calls": boundary.calls,
    "crowd": boundary.crowd,
    "fibers": fibers.fibers,
    "collections": overheads.collections,
    "inspection": inspection.inspection,
    "sweeps": sweeps.speed,
    "startup": overheads.startup,
    "compile": compiler.compile_time,
    "maps": compiler.map_size,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/bench/run", description=__doc__)
    add = parser.add_argument
    add(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"of {', '.join(SECTIONS)} (default: all)",
    )
    add("--runs", type=int, default=5, help="runs behind each median (default: 5)")
    names = [w.name for w in workloads.WORKLOADS + workloads.SURVIVORS]
    add(
        "--only",
        action="append",
        default=[],
        choices=names,
        help="a workload; may repeat",
    )
    add("--write", action="store_true", help="update docs/performance.md and its charts")
    add(
        "--no-build",
        action="store_true",
        help="use the packages and the build as they are",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(
            f"no section named {unknown[0]!r}; choose from {', '.join(SECTIONS)}"
        )
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.write and options.only:
        parser.error("--write needs every workload, so it cannot go with --only")
    return options


def machine(bench: Bench) -> str:
    model = re.search(r"Model name: *(.*)", execute(["lscpu"], LC_ALL="C").stdout)
    query = ["dpkg-query", "--show", "--showformat=${Version}"]
    boehm, mimalloc = (
        re.sub(r"^\d+:|[-+].*", "", execute([*query, name]).stdout)
        for name in ("libgc-dev", "libmimalloc-dev")
    )
    java = execute(["javac", "-version"]).stdout.split()[-1]
    ocaml = execute(["ocamlopt", "-version"]).stdout.strip()
    go = execute(["go", "env", "GOVERSION"]).stdout.strip().removeprefix("go")
    clang = execute([*bench.clang, "-dumpversion"]).stdout.strip()
    return (
        f"Measured on {os.cpu_count()} cores of {model[1] if model else 'an unnamed CPU'} "
        f"({os.uname().machine}), with clang {clang}, Boehm {boehm}, mimalloc {mimalloc},\n"
        f"Go {go}, Java {java} and OCaml {ocaml}, by `utils/bench/run --runs {bench.runs}`."
    )


def load_note() -> list[str]:
    """Says so if other work was competing for the processors."""
    load = os.getloadavg()[0]
    if load <= (os.cpu_count() or 1) + 1:
        return []
    return [f"Load average: {load:.0f}."]


def main() -> None:
    options = parse_options()
    docs = ROOT / "docs"

    def publish(name: str, text: str) -> None:
        print(f"## {name}\n\n{text}\n", flush=True)
        if options.write:
            page = docs / "performance.md"
            page.write_text(
                replace_section(page.read_text("utf-8"), name, text), "utf-8"
            )

    with tempfile.TemporaryDirectory(prefix="seedpoint-bench-") as scratch:
        prefix = ROOT / os.environ.get("BUILD_DIR", "build")
        bench = Bench(prefix, Path(scratch), options.runs, options.only)
        for name in options.sections or SECTIONS:
            publish(name, "\n\n".join(SECTIONS[name](bench) + load_note()))
            if name == "workloads":
                publish("machine", machine(bench))
            if options.write:
                for file, text in bench.files.items():
                    (docs / file).write_text(text, "utf-8")


try:
    main()
except (BenchError, OSError) as error:
    sys.exit(f"utils/bench/run: error: {error}")
