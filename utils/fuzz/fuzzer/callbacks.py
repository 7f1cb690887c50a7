"""Statements whose references only a scanner or a trace callback keeps.

Each changes what the callback reads around work that touches no memory, so the
optimiser would drop or move the change if it did not know that work may collect.
"""

from .model import Statement, statement
from .writer import Writer, rule


def pure_work(w: Writer) -> str:
    """Polls, and leaves its result in `n`."""
    return w.scope.random.choice(
        [
            "n = steps(n);",
            "n = steps_apart(n);",
            "n = steps_declared(n);",
            "n = fibonacci(n);",
            "for (u64 k = n; k; k /= 2) n += n ^ k;",
        ]
    )


def operands(w: Writer) -> str:
    return f"Ref node = {w.scope.ref()}; u64 n = 2 + {w.scope.number()} % 4;"


@rule(3)
def scanned_stack(w: Writer) -> Statement:
    work = pure_work(w)
    push, pop = "s->slots[s->top++] = node;", "mix(number_at(--s->top));"
    body = w.scope.random.choice(
        [
            f"{push} {work} s->top--; n += number_at(s->top);",
            f"{push} see(node); node = s->slots[--s->top]; {work} {push} {pop}",
            f"for (u64 k = n; k; k /= 2) {push} {work} {pop}",
            f"{push} {push} see(node); while (s->top-- > base) n += s->slots[s->top]->n;",
            f"{push} for (u64 k = n; k; k /= 2) {{ {push} n += s->slots[base]->n; }}",
        ]
    )
    return statement(
        f"{{ {operands(w)} struct Stack *s = stack; int base = s->top;",
        f"  {body} s->top = base; mix(n); }}",
    )


@rule(1)
def dead_slot(w: Writer) -> Statement:
    """The cache's entry goes stale while it is not full."""
    return statement(
        f"{{ {operands(w)} stack->entry = node; stack->full = n & 1;",
        f"  {pure_work(w)} mix(sum_if_full(stack, n % 8)); stack->full = 0; }}"
    )


@rule(2)
def traced_variant(w: Writer) -> Statement:
    """A stale address stays in the word, where a wrong tag would expose it."""
    hold = "v->tag = 1; *(Ref SP_GC *)&v->word = node; sp_remember(v);"
    read = "mix(v->tag ? (*(Ref SP_GC *)&v->word)->n : 5);"
    work = pure_work(w)
    body = w.scope.random.choice(
        [
            f"{hold} {work} n += number_in(v); v->tag = 0;",
            f"{hold} see(node); v->tag = 0; {work} {hold}",
            f"{hold} v->tag = 2; {work} v->tag = 0;",
        ]
    )
    return statement(
        f"{{ Variant v = new_variant(); {operands(w)}", f"  {body} {read} mix(n); }}"
    )


@rule(2)
def raw_before_work(w: Writer) -> Statement:
    """What is read through a raw address is needed only after a poll, if at all."""
    read = w.scope.random.choice(
        [
            "((struct Node *)sp_raw(node))->n",
            "strnlen((const char *)sp_raw(&node->n), 8)",
            "weigh((const u64 *)sp_raw(&node->n), n)",
        ]
    )
    return statement(
        f"{{ {operands(w)} u64 read = {read}; {pure_work(w)}",
        "  if (n & 1) mix(1000 / (read | 1)); see(node); }",
    )
