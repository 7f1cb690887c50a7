"""Writes one random C or C++ program. Its names all start with its own prefix."""

from dataclasses import replace
from itertools import count
from random import Random

from . import callbacks, control, data, objects, stacks, unions
from .expressions import Scope
from .model import (
    FILLERS,
    NUMBER,
    PAIR,
    REF,
    WORD,
    Array,
    Function,
    Pointer,
    Scalar,
    Statement,
    Struct,
    Type,
    Variable,
    declare,
    statement,
)
from .writer import Writer

# Importing a module adds its rules.
RULE_MODULES = (callbacks, control, data, objects, stacks, unions)
FUEL = 12
CONVENTIONS = [""] * 6 + ["CONVENTION(preserve_none) ", "CONVENTION(swiftcall) "]


def make_struct(random: Random, tag: str, earlier: list[Struct]) -> Struct:
    """Often small enough to be passed in registers."""
    members: list[Type] = [REF]
    for _ in range(random.choice([0, 1, 1, 1, 2, 3, 5])):
        kinds: list[Type] = [
            REF,
            NUMBER,
            WORD,
            *random.sample(FILLERS, 2),
            random.choice(earlier),
        ]
        member = random.choice(kinds)
        if random.random() < 0.2 and not (isinstance(member, Scalar) and member.bits):
            member = Array(
                member, random.choice([1, 2, 3, 3, 70 if member == REF else 5])
            )
        members.append(member)
    random.shuffle(members)
    fields = tuple((f"m{i}", member) for i, member in enumerate(members))
    # Stock LLVM misaligns a more aligned argument in a frame that calls alloca.
    return Struct(tag, fields, random.choice([0] * 12 + [16, 16]))


def define_struct(struct: Struct) -> Statement:
    align = f"__attribute__((aligned({struct.align}))) " if struct.align else ""
    members = " ".join(f"{declare(member, name)};" for name, member in struct.fields)
    return statement(f"struct {align}{struct.tag} {{ {members} }};")


def make_function(w: Writer, name: str) -> Function:
    random = w.scope.random
    arity = random.choice([0, 1, 2, 2, 3, 3, 4, 10])
    parameters = tuple(Variable(w.name("a"), w.variable_type()) for _ in range(arity))
    result = Pointer(w.value_type(), True) if w.chance(0.15) else w.value_type()
    return Function(name, result, parameters)


def signature(function: Function) -> str:
    parameters = ", ".join(declare(p.type, p.name) for p in function.parameters)
    return declare(function.result, f"{function.name}({parameters or 'void'})")


def tail_call(w: Writer) -> Statement:
    function = w.function
    types = [function.result, *(p.type for p in function.parameters)]
    # LLVM cannot promise a tail call when arguments go through memory.
    in_registers = len(types) < 7 and not any(isinstance(t, Struct) for t in types)
    if in_registers and "set_jump" in w.barred:
        callee, attribute = function, "__attribute__((musttail)) "
    else:
        alike = [f for f in w.functions if f.result == function.result]
        callee, attribute = w.scope.random.choice(alike), ""
    arguments = w.arguments(callee, lend_locals=False)
    return statement(f"if (spend()) {attribute}return {callee.name}({arguments});")


def define_function(w: Writer, prefix: str) -> Statement:
    random, body = w.scope.random, []
    w = w.within(*w.function.parameters, barring=("set_jump",) if w.chance(0.4) else ())
    for type_ in [REF, *(w.variable_type() for _ in range(random.randint(1, 4)))]:
        variable = Variable(w.name("v"), type_)
        body.append(
            statement(
                f"{declare(type_, variable.name)} = {w.scope.initialiser(type_)};"
            )
        )
        w = w.within(variable)
    body += [w.next() for _ in range(random.randint(2, 4))]
    body.insert(
        random.randint(len(body) - 2, len(body)),
        random.choice([control.call, data.collect])(w),
    )
    body += [
        w.observe(v.name, v.type)
        for v in w.scope.variables
        if v.local and w.chance(0.7)
    ]
    if w.chance(0.3):
        body.append(tail_call(w))
    result = f"  return {w.scope.value(w.function.result)};"
    return statement(f"{prefix}{signature(w.function)} {{", *body, result, "}")


def define_entry(w: Writer, name: str) -> Statement:
    """Calls every function, and catches what escapes from it."""
    calls = []
    for f in w.functions:
        text = (
            f"fuel = {FUEL}; {declare(f.result, 'got')} = {f.name}({w.arguments(f)});"
        )
        if w.scope.cxx:
            begin, end = "try {", "} catch (Thrown &thrown) { mix(thrown.n); }"
        else:
            begin, end = "if (!setjmp(outermost)) { handler = &outermost;", "}"
        calls.append(statement(f"{begin} {text}", w.observe("got", f.result), end))
    return statement(
        f"static void {name}(void) {{",
        *([] if w.scope.cxx else ["  jmp_buf outermost;"]),
        "  sp_tagging(TAG_MASK, TAG); anchor = fresh(1, 0);",
        *calls,
        *(w.observe(v.name, v.type) for v in w.scope.variables),
        "}",
    )


def only_in(file: str, piece: Statement) -> Statement:
    """A source is one program, or one of two files with -DFIRST or -DSECOND."""
    other = "SECOND" if file == "FIRST" else "FIRST"
    return statement(f"#ifndef {other}", piece, "#endif")


def generate(seed: int, cxx: bool, two_files: bool) -> Statement:
    """Defines `void program_SEED(void)`."""
    random, prefix = Random(seed), f"p{seed}_"
    union, union_definition = unions.make_union(random, f"{prefix}U")
    structs = [PAIR, union]
    for i in range(2):
        structs.append(make_struct(random, f"{prefix}S{i}", structs))

    pieces = [union_definition, *map(define_struct, structs[2:])]
    variables = []
    types: list[Type] = [REF, NUMBER, WORD, *structs]
    for i, type_ in enumerate(types):
        held: Type = Array(type_, 2) if random.random() < 0.2 else type_
        variables.append(Variable(f"{prefix}g{i}", held, local=False))
        storage = random.choice(
            ["static ", "static ", "", "static __thread ", "__thread "]
        )
        declaration = f"{declare(held, variables[-1].name)};"
        if two_files:
            storage = storage.removeprefix("static ")
            pieces.append(statement(f"extern {storage}{declaration}"))
            pieces.append(only_in("FIRST", statement(storage + declaration)))
        else:
            pieces.append(statement(storage + declaration))

    entry = Function(f"program_{seed}", NUMBER, ())
    w = Writer(Scope(random, cxx, tuple(variables)), tuple(structs), (), entry, count())
    functions = tuple(
        make_function(w, f"{prefix}f{i}") for i in range(random.randint(2, 3))
    )
    w = replace(w, functions=functions)
    linkage = [
        "static ",
        "static NOINLINE ",
        "NOINLINE ",
        "",
        "inline " if cxx else "static inline ",
    ]
    prefixes = {
        f: random.choice(CONVENTIONS) + random.choice(linkage) for f in functions
    }
    pieces += [statement(f"{prefixes[f]}{signature(f)};") for f in functions]
    for f in functions:
        # Stock clang leaves a table of labels outside its function's group of
        # sections, and cannot link once another file's copy is chosen.
        spent = {"computed_goto"} if two_files and "inline" in prefixes[f] else set()
        definition = define_function(replace(w, function=f, spent=spent), prefixes[f])
        # Both files have a copy of a static or inline function.
        if two_files and "static" not in prefixes[f] and "inline" not in prefixes[f]:
            definition = only_in(random.choice(["FIRST", "SECOND", "SECOND"]), definition)
        pieces.append(definition)
    return statement(*pieces, only_in("FIRST", define_entry(w, entry.name)))
