"""The state that the rules for statements share, and their table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from .expressions import Place, Scope
from .model import (
    NUMBER,
    REF,
    WORD,
    Function,
    Pointer,
    Statement,
    Struct,
    Type,
    Union,
    Variable,
    declare,
    parts,
    statement,
)


@dataclass(frozen=True)
class Writer:
    """One position in a function."""

    scope: Scope
    structs: tuple[Struct, ...]
    functions: tuple[Function, ...]
    function: Function
    numbers: Iterator[int]
    nesting: int = 0
    # Rules that may not be used here, and rules used up in this function.
    barred: frozenset[str] = frozenset()
    spent: set[str] = field(default_factory=set)

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def chance(self, probability: float) -> bool:
        return self.scope.random.random() < probability

    def value_type(self) -> Type:
        plain: list[Type] = [REF, REF, REF, NUMBER, WORD]
        return self.scope.random.choice(plain if self.chance(0.55) else self.structs)

    def variable_type(self) -> Type:
        type_ = self.value_type()
        return Pointer(type_, self.chance(0.6)) if self.chance(0.3) else type_

    def within(self, *variables: Variable, barring: tuple[str, ...] = ()) -> "Writer":
        scope = self.scope.adding(*variables)
        return replace(self, scope=scope, barred=self.barred.union(barring))

    def next(self) -> Statement:
        rules = [
            r
            for r in RULES
            if r.write.__name__ not in self.barred | self.spent
            and r.cxx in (None, self.scope.cxx)
            and (self.nesting < 2 or not r.nests)
        ]
        return self.scope.random.choices(rules, [r.weight for r in rules])[0].write(
            self
        )

    def block(self) -> Statement:
        inner = replace(self, nesting=self.nesting + 1)
        return Statement([inner.next() for _ in range(self.scope.random.randint(1, 2))])

    def store(self, place: Place, value: str) -> str:
        if isinstance(place.type, Struct) and place.managed and self.scope.cxx:
            copy = f"__builtin_memcpy(&{place.text}, &stored, sizeof stored);"
            return f"{{ {declare(place.type, 'stored')} = {value}; {copy} }}"
        return f"{place.text} = {value};"

    def observe(self, text: str, type_: Type) -> Statement:
        """Adds to the checksum what `text` holds, or a sample of it."""
        if isinstance(type_, Pointer):
            return self.observe(f"(*{text})", type_.target)
        forms: dict[Type, str] = {
            NUMBER: "mix(@);",
            REF: "see(@);",
            WORD: "see(WORD_REF(@));",
        }
        for union in self.structs:
            if isinstance(union, Union):
                held = f"LOAD({declare(union)}, @)" if self.scope.cxx else "@"
                forms[union] = f"{union.tag}_see({held});"
        seen = [
            statement(form.replace("@", self.scope.inner.follow(text, path)))
            for path, part in parts(type_)
            for kind, form in forms.items()
            if part == kind
        ]
        return Statement([*self.scope.random.sample(seen, min(3, len(seen)))])

    def arguments(self, callee: Function, lend_locals: bool = True) -> str:
        """Without `lend_locals`, the callee can reach no variable of this frame."""
        outside = self.scope.keeping(lambda v: not v.local)
        return ", ".join(
            (
                outside
                if isinstance(p.type, Pointer)
                and not p.type.managed
                and not lend_locals
                else self.scope
            ).value(p.type)
            for p in callee.parameters
        )


Write = Callable[[Writer], Statement]


@dataclass(frozen=True)
class Rule:
    write: Write
    weight: float
    nests: bool
    cxx: bool | None


RULES: list[Rule] = []


def rule(
    weight: float, nests: bool = False, cxx: bool | None = None
) -> Callable[[Write], Write]:
    """Adds a kind of statement, for C, C++ or (by default) both."""

    def add(write: Write) -> Write:
        RULES.append(Rule(write, weight, nests, cxx))
        return write

    return add
