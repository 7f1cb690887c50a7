"""Tagged unions of random shapes, and the statements that change their members.

Other statements copy and pass one as they do any struct.
"""

from random import Random

from . import data
from .expressions import Place
from .model import Statement, Union, declare, statement
from .writer import Writer, rule

NUMBERS = ["u64", "double", "unsigned", "unsigned char", "float", "char *", "__int128"]


def make_union(random: Random, tag: str) -> tuple[Union, Statement]:
    """Its kinds are 0 for a number, 1 for `r`, and 2 for `other`."""
    number = random.choice(NUMBERS)
    other, write, read = random.choice(
        [
            ("Ref other", "= b", "see(v.as.other);"),
            ("sp_value other", "= REF_WORD(b)", "see(WORD_REF(v.as.other));"),
            ("struct Pair other", "= pair_of(a, b)", "see(v.as.other.b);"),
            ("struct { u64 n; Ref b; } other", ".b = b", "see(v.as.other.b);"),
        ]
    )
    members = [f"{number} n;", "Ref r;", f"{other};"]
    random.shuffle(members)
    cases = "SP_LIVE_MEMBER(kind, SP_WHEN(r, 1), SP_WHEN(other, 2))"
    fields = [
        f"union {{ {' '.join(members)} }} as {random.choice(['', cases])};",
        random.choice(["char kind;", "int kind;", "u64 kind;", "unsigned kind : 3;"]),
    ]
    random.shuffle(fields)
    name = f"struct {tag}"

    def function(signature: str, body: str) -> str:
        linkage = random.choice(["static inline", "NOINLINE static"])
        return f"{linkage} {signature} {{ {body} }}"

    def maker(suffix: str, parameters: str, kind: int, store: str) -> str:
        body = f"{name} v = {{}}; v.kind = {kind}; {store}; return v;"
        return function(f"{name} {tag}_{suffix}({parameters})", body)

    return Union(tag, ()), statement(
        f"{name} {{ {' '.join(fields)} }};",
        maker("n", "u64 n", 0, f"v.as.n = ({number})(n & 255)"),
        maker("bits", "u64 n", 0, "__builtin_memcpy(&v.as, &n, sizeof n)"),
        maker("r", "Ref a", 1, "v.as.r = a"),
        maker("other", "Ref a, Ref b", 2, f"v.as.other{write}"),
        function(
            f"void {tag}_see({name} v)",
            "if (!v.kind) mix((u64)v.as.n); "
            f"else if (v.kind == 1) see(fresh(1, v.as.r)); else {read}",
        ),
    )


def union_place(w: Writer) -> tuple[Union, Place]:
    type_ = w.scope.random.choice([s for s in w.structs if isinstance(s, Union)])
    return type_, w.scope.place(type_)


@rule(4)
def change_member(w: Writer) -> Statement:
    """The tag may come first or last, and so is wrong while a reference is made."""
    _, place = union_place(w)
    change = w.scope.random.choice(
        [
            "u->kind = 1; u->as.r = fresh(n, node);",
            "u->as.r = node; u->kind = 1;",
            "u->kind = 0; u->as.r = fresh(n, node); see(fresh(n, 0)); u->kind = 1;",
            "u->kind = 0; u->as.n = (__typeof__(u->as.n + 0))(n & 255);",
            "for (u64 k = n % 5; k; k--) if (u->kind == 1) u->as.r = node;",
        ]
    )
    return statement(
        f"{{ Ref node = {w.scope.ref()}; u64 n = {w.scope.number()};",
        f"  {data.point_at('u', place)} {change}",
        data.collect(w),
        w.observe("(*u)", place.type),
        "}",
    )


@rule(2)
def number_like_address(w: Writer) -> Statement:
    type_, place = union_place(w)
    slot = Place("(*u)", type_, place.managed)
    return statement(
        f"{{ Ref node = {w.scope.ref()}; {data.point_at('u', place)}",
        f"  u64 bits = opaque((uintptr_t)node), now; {w.store(slot, f'{type_.tag}_bits(bits)')}",
        data.collect(w),
        f"  {declare(type_, 'held')} = {w.scope.read(slot)};",
        data.collect(w),
        "  __builtin_memcpy(&now, &held.as, sizeof now); mix(now == bits); see(node);",
        f"  {w.store(slot, f'{type_.tag}_n(1)')} }}",
    )
