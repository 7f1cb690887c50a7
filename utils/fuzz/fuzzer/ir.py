"""Writes one random program as a front end would: SSA values, with no locals.

C cannot spell aggregates or vectors of references as values. Here they pass
through phis, selects, calls and memory. No reference is ever null.
"""

from dataclasses import dataclass
from itertools import count
from random import Random

from .model import Statement, statement

REF = "ptr addrspace(1)"
FIRST_SLOT = 24  # of struct Node's `pair`
CONVENTIONS = ["ccc", "fastcc"] * 2 + ["swiftcc", "preserve_nonecc"]

PRELUDE = f"""\
declare {REF} @fresh_apart(i64, {REF})
declare {REF} @same_apart({REF})
declare void @see({REF})
declare i64 @opaque(i64)
"""


@dataclass(frozen=True)
class Type:
    text: str
    members: tuple["Type", ...] = ()

    @property
    def vector(self) -> bool:
        return self.text.startswith("<")


POINTER, INTEGER = Type(REF), Type("i64")


def struct(*members: Type) -> Type:
    return Type("{" + ", ".join(m.text for m in members) + "}", members)


def sequence(brackets: str, length: int, member: Type) -> Type:
    return Type(
        f"{brackets[0]}{length} x {member.text}{brackets[1]}", (member,) * length
    )


TWO_WORDS = [
    struct(POINTER, POINTER),
    sequence("[]", 2, POINTER),
    sequence("<>", 2, POINTER),
]


def make_type(random: Random, depth: int = 2) -> Type:
    shape = random.randrange(5 if depth else 2)
    if shape < 2:
        return INTEGER if random.random() < 0.25 else POINTER
    if shape == 2:
        return sequence("<>", random.choice([1, 2, 2, 3, 4, 8]), POINTER)
    if shape == 3:
        return sequence("[]", random.randint(1, 3), make_type(random, depth - 1))
    return struct(*(make_type(random, depth - 1) for _ in range(random.randint(1, 4))))


@dataclass(frozen=True)
class Value:
    name: str
    type: Type

    def __str__(self) -> str:
        return f"{self.type.text} {self.name}"


@dataclass(frozen=True)
class Function:
    name: str
    convention: str
    result: Type
    parameters: tuple[Type, ...]


class Builder:
    """One function. `values` holds what dominates the next instruction."""

    def __init__(
        self, random: Random, types: list[Type], callees: list[Function]
    ) -> None:
        self.random, self.types, self.callees = random, types, callees
        self.numbers = count()
        self.lines: list[str] = []
        self.slots: list[str] = []
        self.values: list[Value] = []
        self.block = "%entry"

    def name(self) -> str:
        return f"%v{next(self.numbers)}"

    def emit(self, type_: Type, text: str) -> Value:
        self.values.append(Value(self.name(), type_))
        self.lines.append(f"{self.values[-1].name} = {text}")
        return self.values[-1]

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block[1:]}:")

    def value(self, type_: Type) -> Value:
        known = [v for v in self.values if v.type == type_]
        if known and self.random.random() < 0.8:
            return self.random.choice(known)
        if type_ == INTEGER:
            return self.emit(
                type_, f"call i64 @opaque(i64 {self.random.randrange(1000)})"
            )
        if type_ == POINTER:
            link = self.random.choice(known) if known else f"{REF} null"
            return self.emit(
                type_, f"call {REF} @fresh_apart({self.value(INTEGER)}, {link})"
            )
        whole = Value("poison", type_)
        for index in range(len(type_.members)):
            whole = self.insert(whole, index)
            self.values.pop()  # part of it is still poison
        self.values.append(whole)
        return whole

    def insert(self, whole: Value, index: int) -> Value:
        member = self.value(whole.type.members[index])
        form = (
            "insertelement {}, {}, i32 {}"
            if whole.type.vector
            else "insertvalue {}, {}, {}"
        )
        return self.emit(whole.type, form.format(whole, member, index))

    def leaf(self, whole: Value) -> Value:
        while members := whole.type.members:
            index = self.random.randrange(len(members))
            form = (
                "extractelement {}, i32 {}"
                if whole.type.vector
                else "extractvalue {}, {}"
            )
            whole = self.emit(members[index], form.format(whole, index))
        return whole

    def condition(self) -> Value:
        number = self.emit(INTEGER, f"load i64, {self.value(POINTER)}")
        return self.emit(Type("i1"), f"trunc {number} to i1")

    def observe(self, value: Value) -> None:
        leaf = self.leaf(value)
        if leaf.type == INTEGER:
            leaf = self.emit(POINTER, f"call {REF} @fresh_apart({leaf}, {REF} null)")
        self.lines.append(f"call void @see({leaf})")

    def safepoint(self) -> None:
        self.emit(POINTER, f"call {REF} @same_apart({self.value(POINTER)})")

    def through_memory(self, type_: Type, address: str) -> None:
        self.lines.append(f"store {self.value(type_)}, {address}, align 8")
        self.safepoint()
        self.observe(self.emit(type_, f"load {type_.text}, {address}, align 8"))

    def call(self, callee: Function) -> None:
        arguments = ", ".join(str(self.value(t)) for t in callee.parameters)
        target = f"{callee.convention} {callee.result.text} {callee.name}"
        self.observe(self.emit(callee.result, f"call {target}({arguments})"))

    def diamond(self, type_: Type, depth: int) -> None:
        arms, join, incoming = [self.name(), self.name()], self.name(), []
        self.lines.append(f"br {self.condition()}, label {arms[0]}, label {arms[1]}")
        dominating = len(self.values)
        for arm in arms:
            self.start(arm)
            self.steps(2, depth - 1)
            incoming.append(f"[{self.value(type_).name}, {self.block}]")
            self.lines.append(f"br label {join}")
            del self.values[dominating:]
        self.start(join)
        self.emit(type_, f"phi {type_.text} {', '.join(incoming)}")

    def loop(self, type_: Type, depth: int) -> None:
        first, trips = self.value(type_), self.emit(INTEGER, "call i64 @opaque(i64 2)")
        before, head, latch, after, left = self.block, *(self.name() for _ in range(4))
        self.lines.append(f"br label {head}")
        self.start(head)
        counter = self.emit(
            INTEGER, f"phi i64 [{trips.name}, {before}], [{left}, {latch}]"
        )
        carried = self.emit(type_, f"phi {type_.text} [{first.name}, {before}], ")
        phi = len(self.lines) - 1
        self.steps(2, depth - 1)
        self.observe(carried)
        last = self.value(type_)
        self.lines[phi] += f"[{last.name}, {latch}]"
        self.lines.append(f"br label {latch}")
        self.start(latch)
        self.lines.append(f"{left} = sub {counter}, 1")
        more = self.emit(Type("i1"), f"icmp ne i64 {left}, 0")
        self.lines.append(f"br {more}, label {head}, label {after}")
        self.start(after)

    def derive(self, type_: Type) -> None:
        """Keeps only interior pointers across a safepoint, and steps back."""
        inside = self.emit(type_, f"getelementptr i8, {self.value(type_)}, i64 16")
        self.values.pop()
        self.safepoint()
        self.observe(self.emit(type_, f"getelementptr i8, {inside}, i64 -16"))

    def step(self, depth: int) -> None:
        type_ = self.random.choice(self.types)
        match self.random.randrange(12 if depth else 9):
            case 0 if type_.members:
                self.insert(
                    self.value(type_), self.random.randrange(len(type_.members))
                )
            case 1:
                self.emit(
                    type_,
                    f"select {self.condition()}, {self.value(type_)}, {self.value(type_)}",
                )
            case 2:
                self.emit(type_, f"freeze {self.value(type_)}")
            case 3:
                slot = self.name()
                self.slots.append(f"{slot} = alloca {type_.text}")
                self.through_memory(type_, f"ptr {slot}")
            case 4:
                field = self.emit(
                    POINTER,
                    f"getelementptr i8, {self.value(POINTER)}, i64 {FIRST_SLOT}",
                )
                self.values.pop()
                self.through_memory(self.random.choice(TWO_WORDS), str(field))
            case 5 if type_.vector:
                width = len(type_.members)
                lanes = ", ".join(
                    f"i32 {self.random.randrange(2 * width)}" for _ in range(width)
                )
                sources = f"{self.value(type_)}, {self.value(type_)}"
                self.emit(type_, f"shufflevector {sources}, <{width} x i32> <{lanes}>")
            case 6:
                self.derive(type_ if type_.vector else POINTER)
            case 7 | 8 if self.callees:
                self.call(self.random.choice(self.callees))
            case 9 | 10:
                self.diamond(type_, depth)
            case 11:
                self.loop(type_, depth)
            case _:
                self.safepoint()

    def steps(self, how_many: int, depth: int) -> None:
        for _ in range(how_many):
            self.step(depth)

    def finish(self, head: str, result: str) -> Statement:
        body = (statement(line) for line in self.slots + self.lines)
        return statement(f"define {head} {{", "entry:", *body, f"  ret {result}", "}")


def generate(seed: int) -> Statement:
    """Defines `void @program_SEED()`."""
    random = Random(seed)
    types = [POINTER, random.choice(TWO_WORDS), *(make_type(random) for _ in range(3))]
    functions: list[Function] = []
    pieces = []
    for index in range(2):
        b = Builder(random, types, list(functions))
        parameters = tuple(random.choices(types, k=random.randint(0, 4)))
        convention = random.choice(CONVENTIONS)
        f = Function(f"@p{seed}_f{index}", convention, random.choice(types), parameters)
        b.values = [Value(b.name(), t) for t in parameters]
        head = f"{convention} {f.result.text} {f.name}({', '.join(map(str, b.values))})"
        b.steps(5, 2)
        for type_ in types:
            b.observe(b.value(type_))
        linkage, attribute = random.choice(["", "internal "]), random.choice(
            ["", " noinline"]
        )
        pieces.append(b.finish(linkage + head + attribute, str(b.value(f.result))))
        functions.append(f)

    b = Builder(random, types, functions)
    held = random.choice(types)
    pieces.append(
        statement(f"@p{seed}_g = internal global {held.text} zeroinitializer")
    )
    for f in functions:
        b.call(f)
    b.through_memory(held, f"ptr @p{seed}_g")
    return statement(*pieces, b.finish(f"void @program_{seed}()", "void"))
