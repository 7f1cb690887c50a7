"""For gdb: steps through a program by lines, and judges every reference in
every frame. One named `v12` must be a cell that holds 12, or have no location.
Prints each wrong one, and each that was seen right after its object moved."""

import re
from typing import Any

import gdb

addresses: dict[str, set[int]] = {}
wrong: set[str] = set()


def function(frame: Any) -> str:
    return str(frame.name()).partition("(")[0]


def judge(frame: Any, symbol: Any) -> None:
    match = re.fullmatch(r"v(\d+)", symbol.name)
    if not match:
        return
    value = symbol.value(frame)
    if value.is_optimized_out:
        return
    name = f"{function(frame)}:{symbol.name}"
    try:
        right = int(value.dereference()["v"]) == int(match[1])
    except gdb.MemoryError:
        right = False
    if not right:
        wrong.add(f"{name} at line {frame.find_sal().line}")
        return
    place = "top" if frame.newer() is None else "caller"
    addresses.setdefault(f"{name} {place}", set()).add(int(value))


def look() -> None:
    frame = gdb.newest_frame()
    while frame:
        block = frame.block()
        while block:
            for symbol in block:
                judge(frame, symbol)
            block = None if block.function else block.superblock
        frame = frame.older()


gdb.execute("set debug-file-directory /nonexistent")
gdb.execute("break main")
gdb.execute("run")
for _ in range(400):
    if function(gdb.newest_frame()) == "finished":
        break
    look()
    gdb.execute("step", to_string=True)
else:
    wrong.add("the program did not finish")
for name, seen in sorted(addresses.items()):
    print("followed" if len(seen) > 1 else "seen", name)
print("wrong:", ", ".join(sorted(wrong)) or "none")
