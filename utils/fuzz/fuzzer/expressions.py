"""Random expressions and places.

An expression may allocate, but changes nothing that the program can see, so
the order in which a compiler evaluates operands does not matter.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from .model import (
    FILLERS,
    NODE,
    NUMBER,
    PAIR,
    REF,
    WORD,
    Array,
    Path,
    Pointer,
    Scalar,
    Struct,
    Type,
    Union,
    Variable,
    declare,
    parts,
)


@dataclass(frozen=True)
class Place:
    text: str
    type: Type
    managed: bool
    nullable: bool = True


@dataclass(frozen=True)
class Scope:
    """What an expression may name, and how large it may be."""

    random: Random
    cxx: bool
    variables: tuple[Variable, ...]
    depth: int = 2

    @property
    def inner(self) -> "Scope":
        return replace(self, depth=self.depth - 1)

    def adding(self, *variables: Variable) -> "Scope":
        return replace(self, variables=self.variables + variables)

    def keeping(self, wanted: Callable[[Variable], bool]) -> "Scope":
        return replace(self, variables=tuple(filter(wanted, self.variables)))

    def one_of(self, *choices: Callable[[], str]) -> str:
        return self.random.choice(choices)()

    def follow(self, text: str, path: Path) -> str:
        for step in path:
            if isinstance(step, str):
                text += f".{step}"
            elif self.depth > 0 and self.random.random() < 0.4:
                text += f"[{self.inner.number()} % {step}]"
            else:
                text += f"[{self.random.randrange(step)}]"
        return text

    def place(self, *types: Type, managed: bool | None = None) -> Place:
        """Memory that holds one of `types`. There is always a global that does."""
        roots: list[tuple[Place, int]] = []
        for v in self.variables:
            if isinstance(v.type, Pointer) and v.type not in types:
                roots.append((Place(f"(*{v.name})", v.type.target, v.type.managed), 4))
            else:
                roots.append(
                    (Place(v.name, v.type, False, not v.local), 4 if v.local else 1)
                )
        roots.append((Place("", NODE, True), 10))
        found = [
            (root, paths, weight)
            for root, weight in roots
            if managed in (None, root.managed)
            and (paths := [part for part in parts(root.type) if part[1] in types])
        ]
        if not found:
            return Place(f"(*SP_NEW({declare(types[0])}))", types[0], True)
        root, paths, _ = self.random.choices(found, [weight for *_, weight in found])[0]
        path, type_ = self.random.choice(paths)
        text = self.follow(root.text or f"(*{self.inner.ref()})", path)
        return Place(text, type_, root.managed, root.nullable or bool(path))

    def ref_variable(self) -> str:
        names = [v.name for v in self.variables if v.local and v.type == REF]
        return self.random.choice(names or ["anchor"])

    def read(self, place: Place) -> str:
        if place.type == REF and place.nullable:
            return f"({place.text} ?: {self.ref_variable()})"
        if isinstance(place.type, Struct) and place.managed and self.cxx:
            return f"LOAD({declare(place.type)}, {place.text})"
        return place.text

    def ref(self) -> str:
        """Never null."""
        if self.depth <= 0 or self.random.random() < 0.3:
            return self.ref_variable()
        s = self.inner
        return self.one_of(
            *[lambda: self.read(self.place(REF))] * 6,
            *[lambda: f"fresh({s.number()}, {s.ref()})"] * 2,
            *[lambda: f"fresh_apart({s.number()}, {s.ref()})"] * 3,
            lambda: f"same_apart({s.ref()})",
            lambda: f"pick({s.number()}, {s.ref()}, {s.ref()})",
            lambda: f"({s.condition()} ? {s.ref()} : {s.ref()})",
            lambda: f"({s.condition()} ? {s.ref()} : (Ref)&static_node)",
            lambda: f"(WORD_REF({s.word()}) ?: {s.ref()})",
        )

    def number(self) -> str:
        if self.depth < 0 or self.random.random() < 0.2:
            return f"{self.random.randrange(1000)}ul"
        if self.depth == 0:
            return self.place(NUMBER).text
        s = self.inner
        return self.one_of(
            *[lambda: self.place(NUMBER).text] * 4,
            *[lambda: f"({s.number()} {self.random.choice('+-*^')} {s.number()})"] * 2,
            lambda: f"(u64){self.place(*FILLERS).text}",
            lambda: f"opaque({s.number()})",
            lambda: f"WORD_NUMBER({s.word()})",
            lambda: f"((struct Node *){s.ref()})->n",
            lambda: f"((struct Node *)sp_raw({s.ref()}))->n",
            lambda: f"({s.number()} + ((uintptr_t){s.ref()} & 7))",
        )

    def word(self) -> str:
        s = self.inner
        if self.depth <= 0:
            return self.place(WORD).text
        return self.one_of(
            lambda: self.place(WORD).text,
            lambda: f"REF_WORD({self.ref()})",
            lambda: f"NUMBER_WORD({s.number()})",
            lambda: f"({s.condition()} ? REF_WORD({s.ref()}) : NUMBER_WORD({s.number()}))",
        )

    def condition(self) -> str:
        return self.one_of(
            lambda: f"({self.number()} & 1)",
            lambda: f"({self.number()} % 3 != 0)",
            lambda: f"({self.number()} < {self.number()})",
            lambda: f"({self.ref()} != {self.ref()})",
            lambda: f"({self.place(REF).text} != 0)",
        )

    def initialiser(self, type_: Type) -> str:
        """As `value`, but braces may stand for an aggregate."""
        if isinstance(type_, Array):
            count = self.random.randint(1, min(type_.length, 3))
            members = [type_.element] * count
        elif isinstance(type_, Struct) and type_.fields and self.random.random() < 0.6:
            members = [member for _, member in type_.fields]
        else:
            return self.value(type_)
        return "{" + ", ".join(map(self.inner.initialiser, members)) + "}"

    def value(self, type_: Type) -> str:
        match type_:
            case Pointer(target, managed):
                if managed and self.random.random() < 0.3:
                    index = self.random.randrange(3)
                    return f"(SP_NEW_ARRAY({declare(target)}, 3) + {index})"
                # A pointer must not outlive a block's own variables.
                lasting = self.keeping(lambda v: v.lasting)
                return "&" + lasting.place(target, managed=managed).text
            case Struct() if type_ is PAIR and self.random.random() < 0.4:
                return f"((struct Pair){{{self.ref()}, {self.ref()}}})"
            case Union(tag) if self.random.random() < 0.6:
                return self.one_of(
                    lambda: f"{tag}_n({self.number()})",
                    lambda: f"{tag}_r({self.ref()})",
                    lambda: f"{tag}_other({self.ref()}, {self.ref()})",
                )
            case Scalar() if type_ in FILLERS:
                return f"({declare(type_)})({self.number()} & 255)"
            case Scalar():
                return {NUMBER: self.number, REF: self.ref, WORD: self.word}[type_]()
        return self.read(self.place(type_))
