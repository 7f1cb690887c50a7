"""The types, variables and statements that random programs are made of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int = 0  # of a bit-field


@dataclass(frozen=True)
class Array:
    element: Type
    length: int


@dataclass(frozen=True, eq=False)
class Struct:
    tag: str
    fields: tuple[tuple[str, Type], ...]
    align: int = 0


class Union(Struct):
    """It has no fields here: unions.py defines functions that make and read one."""


@dataclass(frozen=True)
class Pointer:
    """Never null. Only locals, arguments and results have such a type."""

    target: Type
    managed: bool


Type = Scalar | Array | Struct | Pointer

NUMBER, REF, WORD = Scalar("u64"), Scalar("Ref"), Scalar("sp_value")
UNSIGNED = Scalar("unsigned")
# These only ever hold 0 to 255, so that every conversion is exact.
FILLERS = (
    Scalar("unsigned char"),
    Scalar("short"),
    UNSIGNED,
    Scalar("float"),
    Scalar("double"),
    Scalar("long double"),
    Scalar("unsigned", bits=9),
)

# As in support.h.
PAIR = Struct("Pair", (("a", REF), ("b", REF)))
NODE = Struct(
    "Node",
    (
        ("n", NUMBER),
        ("next", REF),
        ("small", UNSIGNED),
        ("pair", PAIR),
        ("word", WORD),
        ("kids", Array(REF, 2)),
    ),
)


def declare(type_: Type, name: str = "") -> str:
    match type_:
        case Scalar(spelling, bits):
            return f"{spelling} {name}{f' : {bits}' if bits and name else ''}".strip()
        case Array(element, length):
            return declare(element, f"{name}[{length}]")
        case Struct(tag):
            return f"struct {tag} {name}".strip()
        case Pointer(target, managed):
            return declare(target, f"{'SP_GC ' if managed else ''}*{name}")


Path = tuple[str | int, ...]


@cache
def parts(type_: Type) -> list[tuple[Path, Type]]:
    """Everything within a type, itself too. A number in a path is a bound."""
    found: list[tuple[Path, Type]] = [((), type_)]
    if isinstance(type_, Array):
        found += [((type_.length, *path), t) for path, t in parts(type_.element)]
    elif isinstance(type_, Struct):
        for name, member in type_.fields:
            found += [((name, *path), t) for path, t in parts(member)]
    return found


@dataclass(frozen=True)
class Variable:
    """A local of type Ref is never null. Any other slot may be."""

    name: str
    type: Type
    local: bool = True
    # Lives as long as the function, so any of its pointers may point here.
    lasting: bool = True


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[Variable, ...]


@dataclass
class Statement:
    """Text around inner statements.

    Leaving out any statement gives a program that is still valid, or one that
    does not compile. That is what lets a failure be reduced.
    """

    pieces: list[str | Statement] = field(default_factory=list)
    omitted: bool = False

    def lines(self, indent: str = "") -> Iterator[str]:
        nested = any(isinstance(piece, str) for piece in self.pieces)
        for piece in self.pieces:
            if isinstance(piece, str):
                yield indent + piece
            elif not piece.omitted:
                yield from piece.lines(indent + "  " * nested)

    def descendants(self) -> Iterator[Statement]:
        """Outer ones first. Skips what the caller omits on the way."""
        for piece in self.pieces:
            if isinstance(piece, Statement) and not piece.omitted:
                yield piece
                if not piece.omitted:
                    yield from piece.descendants()


def statement(*pieces: str | Statement) -> Statement:
    return Statement(list(pieces))
