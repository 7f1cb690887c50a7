"""Statements that run on fibers and in coroutines. support/stacks.h has their helpers."""

from .control import call
from .model import Statement, Variable, declare, statement
from .writer import Writer, rule

LEAVING = ("early_return", "computed_goto")


@rule(2, cxx=True)
def pause(w: Writer) -> Statement:
    """Suspends the fiber that the function is on, if it is on one."""
    return statement(f"pause_fiber({w.scope.number()});")


@rule(1)
def filled_by_fiber(w: Writer) -> Statement:
    return statement(
        f"{{ Ref slot = {w.scope.ref()};",
        f"  on_fiber(fill_slot, &slot, {w.scope.number()} & 1); see(slot); }}",
    )


@rule(2, nests=True, cxx=True)
def fiber(w: Writer) -> Statement:
    """Its statements read and write the variables of the suspended stack."""
    own = Variable(w.name("kept"), w.value_type(), lasting=False)
    inner = w.within(own, barring=LEAVING)
    return statement(
        f"closure_on_fiber({w.scope.number()} & 1, [&] {{",
        f"  {declare(own.type, own.name)} = {w.scope.initialiser(own.type)};",
        pause(inner),
        inner.block(),
        call(inner),
        w.observe(own.name, own.type),
        "});",
    )


@rule(2, nests=True, cxx=True)
def coroutine(w: Writer) -> Statement:
    """Its parameter, its variables and its promise live in its frame."""
    name = w.name("steps")
    parameter = Variable(w.name("given"), w.value_type(), lasting=False)
    kept = Variable(w.name("kept"), w.variable_type(), lasting=False)
    # A coroutine's frame has a fixed size.
    fixed = (*LEAVING, "variable_length_array", "odd_frame")
    outer = w.within(parameter, barring=fixed)
    inner = outer.within(kept)
    return statement(
        f"{{ auto {name}_body = [&]({declare(parameter.type, parameter.name)}) -> Steps {{",
        f"  for (int {name}_i = 0; {name}_i < 2; {name}_i++) {{",
        f"    {declare(kept.type, kept.name)} = {outer.scope.initialiser(kept.type)};",
        f"    Ref {name}_next = {inner.scope.ref()}; co_yield {name}_next;",
        inner.block(),
        w.observe(kept.name, kept.type),
        "  }",
        w.observe(parameter.name, parameter.type),
        f"  }}; Steps {name} = {name}_body({w.scope.value(parameter.type)});",
        f"  {name}.advance();",
        w.block(),
        f"  see({name}.last()); {name}.advance();",
        statement(f"sp_collect(SP_MINOR); {name}.advance();"),
        "}",
    )
