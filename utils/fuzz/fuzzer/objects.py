"""Statements with slices, references through `...`, and C++ objects."""

from collections.abc import Callable

from . import data
from .model import NUMBER, REF, Statement, declare, statement
from .writer import Writer, rule


@rule(3)
def slice_in_memory(w: Writer) -> Statement:
    """Only a pointer into an array, or just past it, keeps the array."""
    random = w.scope.random
    length = random.choice([1, 2, 7, 300, 5000])
    at = random.choice([length, random.randint(1, length)])
    slot = random.choice(["slice->data", "slice->data", "global_slice.data"])
    ageing = "sp_collect(SP_FULL);" if w.chance(0.5) else ""
    return statement(
        f"{{ struct Slice SP_GC *slice = SP_NEW(struct Slice); {ageing}",
        f"  Ref SP_GC *end = array_ending_in({w.scope.ref()}, {at}, {length});",
        f"  {slot} = end;",
        data.collect(w),
        f"  see(*--{slot});",
        data.collect(w),
        f"  see(*{slot}); }}",
    )


@rule(2)
def field_address_in_heap(w: Writer) -> Statement:
    place = w.scope.place(REF, NUMBER, managed=True)
    holder = f"{declare(place.type)} SP_GC *"
    return statement(
        f"{{ {holder}SP_GC *held = SP_NEW_ARRAY({holder}, 1);",
        f"  {holder}field = &{place.text}; *held = field;",
        data.collect(w),
        w.observe("(**held)", place.type),
        "}",
    )


@rule(3)
def variadic_references(w: Writer) -> Statement:
    makers: dict[str, Callable[[], str]] = {
        "r": lambda: f"(Ref){w.scope.ref()}",
        "w": lambda: f"(sp_value){w.scope.word()}",
        "p": lambda: f"pair_of({w.scope.ref()}, {w.scope.ref()})",
        "d": lambda: "0.5",
    }
    kinds = w.scope.random.choices("rrrwpd", k=w.scope.random.choice([1, 2, 3, 9]))
    arguments = ", ".join(makers[kind]() for kind in kinds)
    return statement(f'see_all("{"".join(kinds)}", {arguments});')


@rule(4, cxx=True)
def managed_object(w: Writer) -> Statement:
    """The object is reached through its second base."""
    kind = w.scope.random.choice(["Moving", "Staying"])
    use = w.scope.random.choice(
        [
            f"see(made->grow({w.scope.ref()}));",
            f"made->last = {w.scope.ref()};",
            f"{{ Ref &last = made->last; see({w.scope.ref()}); last = fresh(1, last); }}",
            "{ Grower &plain = *made; sp_safepoint(); see(plain.grow(anchor)); }",
        ]
    )
    return statement(
        f"{{ seedpoint::Ptr<Grower> made = seedpoint::make<{kind}>({w.scope.ref()});",
        data.collect(w),
        f"  {use}",
        data.collect(w),
        "  see(made->last); }",
    )


@rule(2, cxx=True)
def container(w: Writer) -> Statement:
    """A loop may be the last use of the container, or of its owner."""
    owner, items = w.scope.random.choice(
        [
            ("seedpoint::vector<Ref> items;", "items"),
            ("seedpoint::list<Ref> items;", "items"),
            ("auto owner = seedpoint::make<Staying>(anchor);", "owner->items"),
        ]
    )
    return statement(
        f"{{ {owner} for (int k = 0; k < 3; k++) {items}.push_back({w.scope.ref()});",
        data.collect(w),
        f"  for (Ref &item : {items}) {{ sp_safepoint(); see(item); }} }}",
    )
