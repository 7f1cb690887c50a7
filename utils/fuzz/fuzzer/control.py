"""Statements that branch, loop, call and unwind. Every loop is bounded."""

from .expressions import Place
from .model import NUMBER, REF, Pointer, Statement, Variable, declare, statement
from .writer import Writer, rule


@rule(4, nests=True)
def branch(w: Writer) -> Statement:
    otherwise: list[str | Statement] = ["} else {", w.block()] if w.chance(0.5) else []
    return statement(f"if {w.scope.condition()} {{", w.block(), *otherwise, "}")


@rule(1, nests=True)
def switch(w: Writer) -> Statement:
    pieces: list[str | Statement] = [f"switch ({w.scope.number()} % 4) {{"]
    for label in ("case 0", "case 2", "default"):
        pieces += [f"{label}: {{", w.block(), "} break;" if w.chance(0.7) else "}"]
    return statement(*pieces, "}")


@rule(4, nests=True)
def loop(w: Writer) -> Statement:
    i, counter = w.name("i"), w.scope.random.choice(["int", "u64"])
    bound = f"({counter})({w.scope.number()} % 4)" if w.chance(0.6) else "2"
    leave = f"if {w.scope.condition()} {w.scope.random.choice(['break', 'continue'])};"
    early = [statement(leave), w.block()] if w.chance(0.3) else []
    head = f"for ({counter} {i} = 0, {i}_n = {bound}; {i} < {i}_n; {i}++) {{"
    return statement(head, w.block(), *early, "}")


@rule(0.7)
def long_loop(w: Writer) -> Statement:
    """Long enough that the plugin splits it into batches, with polls between."""
    random = w.scope.random
    counter = random.choice(["int", "unsigned", "long", "u64", "short"])
    head = random.choice(
        [
            "i = 0; i < n; i++",
            "i = 1; i <= n; i += step",
            "i = 3; i < n; i += 2",
            "i = n; i != 0; i--",
            "i = n; i > step; i -= step",
        ]
    )
    body = random.choice(
        [
            "sum += a[i] = i;",
            "sum = sum * 3 + node->n + i;",
            "if ((a[i] = sum += i) > 900000) break;",
        ]
    )
    return statement(
        f"if (spend()) {{ Ref node = {w.scope.ref()}; u64 sum = 0;",
        f"  {counter} i, n = 1020 + {w.scope.number()} % 1200, step = 1 + opaque(n) % 3;",
        "  unsigned SP_GC *a = SP_NEW_ARRAY(unsigned, n + 1);",
        f"  for ({head}) {body}",
        "  mix(sum + i + a[n - 1]); see(node); }",
    )


@rule(1, nests=True)
def chase(w: Writer) -> Statement:
    node = Variable(w.name("at"), REF, lasting=False)
    at = node.name
    return statement(
        f"{{ Ref {at} = {w.scope.ref()};",
        f"  for (int {at}_n = 3; {at} && {at}_n--; {at} = {at}->next) {{",
        w.within(node).block(),
        f"  }} see({at}); }}",
    )


@rule(1, nests=True)
def irreducible_loop(w: Writer) -> Statement:
    n = w.name("trips")
    return statement(
        f"{{ u64 {n} = {w.scope.number()} % 3; if {w.scope.condition()} goto {n}_b;",
        f"{n}_a: {{",
        w.block(),
        f"}} {n}_b: {{",
        w.block(),
        f"}} if ({n}--) goto {n}_a; }}",
    )


@rule(1, nests=True)
def computed_goto(w: Writer) -> Statement:
    # Clang assumes that each computed goto may reach every such label.
    w.spent.add("computed_goto")
    n = w.name("step")
    jump = f"goto *{n}_to[{n}++ < 3 ? {w.scope.number()} % 2 : 2];"
    return statement(
        f"{{ void *{n}_to[] = {{&&{n}_a, &&{n}_b, &&{n}_end}}; int {n} = 0; {jump}",
        f"{n}_a: {{",
        w.block(),
        f"}} {jump}",
        f"{n}_b: {{",
        w.block(),
        f"}} {jump}",
        f"{n}_end:; }}",
    )


@rule(9)
def call(w: Writer) -> Statement:
    callee = w.scope.random.choice(w.functions)
    name, result = callee.name, callee.result
    if w.chance(0.2):
        name = f"({{ __typeof__({name}) *volatile callee = {name}; callee; }})"
    text = f"{name}({w.arguments(callee)})"
    if isinstance(result, Pointer) or w.chance(0.3):
        got = f"if (spend()) {{ {declare(result, 'got')} = {text};"
        return statement(got, w.observe("got", result), "}")
    # The address is taken first, since the call may change what it depends on.
    to = w.scope.place(result)
    return statement(
        f"if (spend()) {{ {declare(Pointer(result, to.managed), 'to')} = &{to.text};",
        f"  {w.store(Place('(*to)', result, to.managed), text)} }}",
    )


@rule(4)
def foreign_call(w: Writer) -> Statement:
    s = w.scope
    return statement(
        s.one_of(
            lambda: f"mix(total(2, {s.number()}, 2.5, {s.number()}, 4.0));",
            lambda: f"mix(sort_by_callback({s.number()}));",
            lambda: f'mix(snprintf(0, 0, "%lu %.1f", {s.number()}, 0.5));',
            lambda: f"see(call_from_native(fresh, {s.ref()}));",
            lambda: f"mix(foreign_fold(allocate_from, {s.number()}));",
            lambda: f"churn({s.number()});",
        )
    )


@rule(1.5)
def lend_address(w: Writer) -> Statement:
    """A library uses a raw address before and after it calls back."""
    callee = w.scope.random.choice(["foreign_update", "indirect"])
    return statement(
        f"{{ Ref node = {w.scope.ref()};",
        "  __typeof__(&foreign_update) volatile indirect = foreign_update;",
        f"  {callee}((u64 *)sp_raw(&node->n), allocate_from); see(node); }}",
    )


@rule(0.7)
def early_return(w: Writer) -> Statement:
    rare = f"{w.scope.number()} % 4 == 1"
    return statement(f"if ({rare}) return {w.scope.value(w.function.result)};")


@rule(1.2)
def escape(w: Writer) -> Statement:
    """Throws in C++, and calls longjmp in C. Never at first, so that work is done."""
    return statement(
        f"if (fuel < 8 && {w.scope.condition()}) ESCAPE({w.scope.number()});"
    )


@rule(2, nests=True, cxx=False)
def set_jump(w: Writer) -> Statement:
    """After longjmp, C keeps only locals that are volatile or unchanged."""
    callee, n = w.scope.random.choice(w.functions), w.name("jump")
    return statement(
        f"{{ jmp_buf {n}, *{n}_outer = handler; volatile Ref {n}_held = {w.scope.ref()};",
        f"  if (!setjmp({n})) {{ handler = &{n};",
        statement(f"{n}_held = {w.scope.ref()};"),
        statement(
            f"if (spend()) {callee.name}({w.arguments(callee, lend_locals=False)});"
        ),
        statement(f"if {w.scope.condition()} ESCAPE(1);"),
        f"    handler = {n}_outer; }} else {{ handler = {n}_outer;",
        w.block(),
        f"  }} see({n}_held); }}",
    )


@rule(4, nests=True, cxx=True)
def try_catch(w: Writer) -> Statement:
    thrown = Variable(w.name("caught"), NUMBER, lasting=False)
    rethrow = [statement(f"if {w.scope.condition()} throw;")] if w.chance(0.2) else []
    return statement(
        "try {",
        w.block(),
        call(w),
        statement(f"if {w.scope.condition()} ESCAPE(1);"),
        f"}} catch (Thrown &thrown) {{ u64 {thrown.name} = thrown.n;",
        w.within(thrown).block(),
        *rethrow,
        "}",
    )


@rule(1.5, nests=True, cxx=True)
def destructor(w: Writer) -> Statement:
    return statement(f"{{ Guard {w.name('guard')}{{{w.scope.ref()}}};", w.block(), "}")


@rule(0.7, nests=True, cxx=False)
def cleanup(w: Writer) -> Statement:
    held = f"__attribute__((cleanup(see_on_exit))) Ref {w.name('guard')}"
    return statement(f"{{ {held} = {w.scope.ref()};", w.block(), "}")


@rule(2, nests=True, cxx=True)
def closure(w: Writer) -> Statement:
    copied = Variable(w.name("copied"), w.value_type(), lasting=False)
    capture = f"[&, {copied.name} = {w.scope.value(copied.type)}]() mutable {{"
    body = w.within(copied, barring=("early_return", "computed_goto")).block()
    opening, closing = ("call_apart(", "});") if w.chance(0.6) else ("", "}();")
    return statement(
        opening + capture, body, w.observe(copied.name, copied.type), closing
    )


@rule(1, nests=True, cxx=True)
def virtual_call(w: Writer) -> Statement:
    name = w.name("keeper")
    return statement(
        f"{{ Keeper {name}({w.scope.ref()});",
        w.block(),
        f"  see(grow({name}, {w.scope.ref()})); see({name}.held); }}",
    )
