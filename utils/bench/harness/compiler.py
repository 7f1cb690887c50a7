"""What the plugin costs at compile time, and how large its maps are."""

import re
from pathlib import Path

from .report import table
from .tools import BENCH, ROOT, Bench, Command, Job, execute

GOOGLETEST = Path("/usr/src/googletest/googletest")


def ordinary_code() -> dict[str, list[Command]]:
    """Real programs, as the arguments that compile each of their files."""
    return {
        "The workloads (C)": [[f] for f in sorted(BENCH.glob("workloads/*.c"))],
        "Lox's runtime (C)": [[f] for f in sorted(ROOT.glob("utils/lox/**/*.c"))],
        "GoogleTest (C++)": [
            [
                "-I",
                GOOGLETEST,
                "-I",
                GOOGLETEST / "include",
                GOOGLETEST / "src/gtest-all.cc",
            ]
        ],
    }


def random_programs(bench: Bench) -> dict[str, list[Command]]:
    """Far denser in references than real code. Seeds 16 to 23 are one C file."""
    fuzz, source = ROOT / "utils/fuzz", bench.scratch / "random.c"
    source.write_text(
        execute([fuzz / "run", "--print", "--seed=16", "--count=8"]).stdout
    )
    return {"Random programs (C)": [["-I", fuzz / "support", source]]}


def many_references(count: int, guarded: bool) -> str:
    """One function with `count` references, all live across `count` calls."""
    indices = range(count)
    lines = [
        "#include <seedpoint/gc.h>",
        "sp_ref make(int); void work(int); void use(sp_ref);",
        "void many(const char *wanted) {",
        *(f"  sp_ref r{i} = make({i});" for i in indices),
        *(f"  {f'if (wanted[{i}]) ' if guarded else ''}work({i});" for i in indices),
        *(f"  use(r{i});" for i in indices),
        "}",
    ]
    return "\n".join(lines) + "\n"


def compile_time(bench: Bench) -> list[str]:
    extreme: dict[str, list[Command]] = {}
    for shape, guarded in (("in a line", False), ("behind branches", True)):
        for count in (1000, 4000):
            source = bench.scratch / f"{count} {shape}.c"
            source.write_text(many_references(count, guarded))
            name = f"{count:,} references and calls, {shape}"
            extreme[name] = [[source]]
        extreme[f"{name}, at -O0"] = [[source, "-O0"]]

    rows = []
    output: Command = ["-O2", "-c", "-o", bench.scratch / "timed.o"]
    for name, files in (extreme | ordinary_code()).items():
        plain = ours = 0.0
        for arguments in files:
            jobs = {
                i: Job([*cc, *output, *arguments])
                for i, cc in enumerate((bench.clang, bench.cc))
            }
            # Without the plugin SP_NEW is an error, so here it is an opaque call.
            jobs[0] = Job([*jobs[0].command, "-D__error__(message)="])
            # The shorter a compilation, the noisier it is.
            runs = 1 if "GoogleTest" in name else 3 if name in extreme else 9
            results = bench.medians(jobs, runs)
            plain += results[0]["cpu_ns"] / 1e9
            ours += results[1]["cpu_ns"] / 1e9
        rows.append([name, f"{plain:.2f}", f"{ours:.2f}", f"{ours / plain:.2f}×"])
    return [table(["At -O2", "clang, s", "seedpoint cc, s", "Ratio"], rows)]


def section_bytes(bench: Bench, file: Path, prefix: str) -> int:
    listing = execute([bench.llvm / "llvm-size", "-A", file]).stdout
    return sum(map(int, re.findall(rf"^{re.escape(prefix)}\S* +(\d+)", listing, re.M)))


def for_stock_llvm(lowered: str) -> str:
    """The same safepoints, without the notes that only Seedpoint's maps use."""
    text = re.sub(r'\bgc "seedpoint[^"]*"', 'gc "statepoint-example"', lowered)
    text = re.sub(r'"deopt"\(.*?\)(?=, "| \])', '"deopt"()', text)
    # The stock strategy knows one address space, and so only references.
    text = re.sub(r"addrspace\([23]\)", "addrspace(1)", text)
    same_space = r"addrspacecast(?= ptr addrspace\(1\) \S+ to ptr addrspace\(1\))"
    return re.sub(same_space, "bitcast", text)


def map_size(bench: Bench) -> list[str]:
    """Has LLVM write the lowered code's own records in its stock format too."""
    rows = []
    plugin = execute([bench.cc[0], "config", "--plugin"]).stdout.strip()
    llc: Command = [bench.llvm / "llc", "-relocation-model=pic", "-filetype=obj"]
    for name, files in (ordinary_code() | random_programs(bench)).items():
        code = stock = ours = 0
        for arguments in files:
            lowered = bench.build(
                "lowered.ll", bench.cc, "-S", "-emit-llvm", *arguments
            )
            compact = bench.build("compact.o", llc, "-load", plugin, lowered)
            code += section_bytes(bench, compact, ".text")
            ours += section_bytes(bench, compact, "seedpoint_maps")
            lowered.write_text(for_stock_llvm(lowered.read_text()))
            stock += section_bytes(
                bench, bench.build("stock.o", llc, lowered), ".llvm_stackmaps"
            )
        rows.append(
            [name, f"{code:,}", f"{stock:,}", f"{ours:,}", f"{stock / ours:.1f}×"]
        )
    return [
        table(
            ["Bytes at -O2", "Code", "Stock maps", "Seedpoint's maps", "Smaller by"],
            rows,
        ),
    ]
