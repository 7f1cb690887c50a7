"""Statements that move references between locals, globals and the heap."""

from .expressions import Place
from .model import (
    FILLERS,
    NUMBER,
    REF,
    WORD,
    Array,
    Pointer,
    Statement,
    Variable,
    declare,
    statement,
)
from .writer import Writer, rule


def point_at(name: str, place: Place) -> str:
    return f"{declare(Pointer(place.type, place.managed), name)} = &{place.text};"


@rule(14)
def assign(w: Writer) -> Statement:
    place = w.scope.place(*FILLERS) if w.chance(0.05) else w.scope.place(w.value_type())
    return statement(w.store(place, w.scope.value(place.type)))


@rule(3)
def repoint(w: Writer) -> Statement:
    pointers = [v for v in w.scope.variables if isinstance(v.type, Pointer)]
    if not pointers:
        return assign(w)
    pointer = w.scope.random.choice(pointers)
    return statement(f"{pointer.name} = {w.scope.value(pointer.type)};")


@rule(4)
def observe(w: Writer) -> Statement:
    variable = w.scope.random.choice(w.scope.variables)
    return w.observe(variable.name, variable.type)


@rule(4)
def collect(w: Writer) -> Statement:
    calls = ["sp_collect(SP_MINOR);", "sp_collect(SP_FULL);", "sp_safepoint();"]
    return statement(w.scope.random.choice(calls))


@rule(2)
def store_in_old(w: Writer) -> Statement:
    """Only the barrier tells the next minor collection of the new object."""
    field = w.scope.random.choice(["next", "pair.b", "kids[1]"])
    return statement(
        f"{{ Ref old = {w.scope.ref()}; sp_collect(SP_FULL); sp_collect(SP_FULL);",
        f"  old->{field} = fresh({w.scope.number()}, 0); sp_collect(SP_MINOR); see(old); }}",
    )


@rule(5)
def copy(w: Writer) -> Statement:
    """Both addresses are taken first: a raw pointer must not wait for the other."""
    type_ = w.scope.random.choice(w.structs)
    to, source = w.scope.place(type_), w.scope.place(type_)
    size = "opaque(sizeof *to)" if w.chance(0.2) else "sizeof *to"
    calls = ["__builtin_memmove(to, from, size);"]
    calls.append("__builtin_memmove((void *)to, (void *)from, size);")
    if to.managed != source.managed:
        calls += [call.replace("memmove", "memcpy") for call in calls]
    elif to.managed:
        calls.append("copy_managed(to, from, size);")
    else:
        calls += ["copy_bytes(to, from, size);", "copy_bytes_apart(to, from, size);"]
    if w.chance(0.1):
        calls = ["__builtin_memset((void *)to, 0, size);"]
    return statement(
        f"{{ {point_at('to', to)} {point_at('from', source)}",
        f"  size_t size = {size}; {w.scope.random.choice(calls)} }}",
    )


@rule(2)
def copy_through_temporary(w: Writer) -> Statement:
    """The optimiser would like to carry the bytes across the safepoint."""
    type_ = w.scope.random.choice(w.structs)
    to, source = (w.scope.place(type_, managed=False) for _ in range(2))
    return statement(
        f"{{ {declare(type_, 'held')}; copy_bytes(&held, &{source.text}, sizeof held);",
        collect(w),
        f"  copy_bytes(&{to.text}, &held, sizeof held); }}",
    )


@rule(4)
def private_locals(w: Writer) -> Statement:
    """Locals that only one loop touches, so the optimiser has a free hand."""
    random = w.scope.random
    type_ = w.value_type()
    kind, value = declare(type_), w.scope.value
    sometimes = [
        "__builtin_memset(&x, 0, sizeof x);",
        "clear_bytes(&x, sizeof x);",
        f"{{ {kind} zero = {{}}; x = zero; }}",
        f"{{ static {kind} const zero = {{}}; copy_bytes(&x, &zero, sizeof x); }}",
        "__builtin_memcpy(&x, &y, sizeof x);",
        "copy_bytes(&y, &x, sizeof x);",
        f"{{ {kind} held = x; x = y; y = held; }}",
        "clear_bytes(&two[i & 1], sizeof x);",
        "clear_bytes(two, sizeof two);",
        "copy_bytes(&two[n & 1], &y, sizeof y);",
        "y = two[i & 1];",
    ]
    # Other types have padding.
    if type_ in (REF, WORD):
        sometimes += ["mix(same_bytes(&x, &y, sizeof x));"] * 2
    steps = [
        statement(f"if (i == opaque({random.choice([1, 9])})) {step}")
        for step in random.sample(sometimes, random.randint(1, 2))
    ]
    return statement(
        f"{{ {kind} x = {value(type_)}, y = x, two[2] = {{x, {value(type_)}}};",
        "  for (u64 i = 0, n = opaque(3); i < n; i++) {",
        *steps,
        collect(w),
        "  }",
        *(w.observe(name, type_) for name in ("x", "y", "two[0]", "two[1]")),
        "}",
    )


@rule(3)
def atomic(w: Writer) -> Statement:
    order = "__ATOMIC_SEQ_CST"
    operation = w.scope.random.choice(
        [
            f"__atomic_store_n(slot, put, {order});",
            f"got = __atomic_load_n(slot, {order});",
            f"got = __atomic_exchange_n(slot, put, {order});",
            f"mix(__atomic_compare_exchange_n(slot, &got, put, 0, {order}, {order}));",
            "mix(__sync_bool_compare_and_swap(slot, got, put));",
            "got = __sync_val_compare_and_swap(slot, got, put);",
        ]
    )
    expected = "*slot" if w.chance(0.7) else w.scope.ref()
    return statement(
        f"{{ {point_at('slot', w.scope.place(REF))}",
        f"  Ref put = {w.scope.ref()}, got = {expected}; {operation}",
        collect(w),
        "  see(got); see(*slot); }",
    )


@rule(3, nests=True)
def local(w: Writer) -> Statement:
    """A block's own variable, whose stack slot others may reuse."""
    type_ = Array(w.value_type(), 3) if w.chance(0.4) else w.variable_type()
    variable = Variable(w.name("t"), type_, lasting=False)
    align = "__attribute__((aligned(64))) " if w.chance(0.15) else ""
    return statement(
        f"{{ {align}{declare(type_, variable.name)} = {w.scope.initialiser(type_)};",
        w.within(variable).block(),
        w.observe(variable.name, type_),
        "}",
    )


@rule(1.5, nests=True)
def variable_length_array(w: Writer) -> Statement:
    element, name = w.value_type(), w.name("vla")
    variable = Variable(name, Array(element, 2), lasting=False)
    return statement(
        f"{{ u64 {name}_n = 2 + {w.scope.number()} % 3;",
        f"  {declare(element, name)}[{name}_n];",
        f"  for (u64 i = 0; i < {name}_n; i++) {name}[i] = {w.scope.value(element)};",
        w.within(variable).block(),
        w.observe(f"{name}[{name}_n - 1]", element),
        "}",
    )


@rule(1, nests=True)
def odd_frame(w: Writer) -> Statement:
    name = w.name("pad")
    storage = w.scope.random.choice(
        [
            f"char {name}[70000];",
            f"char {name}[8] __attribute__((aligned(256)));",
            f"char *{name} = (char *)__builtin_alloca(1 + {w.scope.number()} % 200);",
        ]
    )
    escape = f'__asm__ volatile("" : : "r"({name}) : "memory");'
    return statement(
        f"{{ {storage} {name}[0] = 3; {escape}", w.block(), f"  mix({name}[0]); }}"
    )


@rule(2, nests=True)
def cursor(w: Writer) -> Statement:
    """Walks an array by interior pointers, up to one past its end or back."""
    element, a = w.value_type(), w.name("span")
    pointer = Pointer(element, True)
    length = f"{a}_n"
    if w.chance(0.5):
        start = f"SP_NEW_ARRAY({declare(element)}, {length})"
        flexible = ""
    else:
        start = f"SP_NEW_FLEX(struct {a}_flex, {length})->items"
        head = f"Ref head __attribute__((aligned({w.scope.random.choice([8, 64])})));"
        flexible = f" struct {a}_flex {{ {head} {declare(element, 'items[]')}; }};"
    loop = w.scope.random.choice(
        [
            f"for ({a}_at = {a}; {a}_at != {a}_end; {a}_at++) {{",
            f"for ({a}_at = {a}_end; {a}_at > {a};) {{ {a}_at--;",
        ]
    )
    return statement(
        f"{{ u64 {length} = 1 + {w.scope.number()} % 3;{flexible}",
        f"  {declare(pointer, a)} = {start};",
        f"  {declare(pointer, a + '_end')} = {a} + {length}; {declare(pointer, a + '_at')};",
        f"  {loop}",
        statement(w.store(Place(f"(*{a}_at)", element, True), w.scope.value(element))),
        w.block(),
        statement(f"mix({a}_end - {a}_at);"),
        "  }",
        w.observe(f"{a}_end[-1]", element),
        "}",
    )


@rule(3)
def vector_loops(w: Writer) -> Statement:
    """Loops that the optimiser turns into vectors of references, or copies."""
    element = w.scope.random.choice([REF, REF, REF, WORD, NUMBER])
    kind, value = declare(element), w.scope.value
    if w.chance(0.3):
        storage = f"{kind} b[24] = {{}};"
    else:
        storage = f"{kind} SP_GC *b = SP_NEW_ARRAY({kind}, {w.scope.random.choice([24, 24, 300, 5000])});"
    loops = [
        "a[i] = x;",
        "b[i] = y;",
        "b[i] = a[i];",
        "a[i] = b[n - 1 - i];",
        "a[i] = i & 1 ? x : y;",
        "b[i] = a[i] == x ? y : a[i];",
        "same += a[i] == b[i];",
        f"{{ {kind} held = a[i]; a[i] = b[i]; b[i] = held; }}",
        "if (i + 1 < n) a[i] = a[i + 1];",
    ]
    steps = []
    for body in w.scope.random.sample(loops, 2):
        steps += [statement(f"for (u64 i = 0; i < n; i++) {body}"), collect(w)]
    return statement(
        f"{{ u64 n = 9 + {w.scope.number()} % 16, same = 0;",
        f"  {kind} SP_GC *a = SP_NEW_ARRAY({kind}, n); {storage}",
        collect(w),
        f"  {kind} x = {value(element)}, y = {value(element)};",
        *steps,
        w.observe("a[n / 2]", element),
        w.observe("b[n - 1]", element),
        "  mix(same + sp_length(a)); }",
    )


@rule(1)
def inline_assembly(w: Writer) -> Statement:
    operands = w.scope.random.choice([': : : "memory"', ': : "r"(@)', ': "+r"(@)'])
    return statement(
        f'__asm__ volatile("" {operands.replace("@", w.scope.ref_variable())});'
    )


@rule(1.5)
def raw_access(w: Writer) -> Statement:
    """Raw pointers that end before the next safepoint."""
    use = w.scope.random.choice(
        [
            "((struct Node *)node)->n += n;",
            "__builtin_memcpy((void *)&node->n, &n, sizeof n);",
            "mix(((struct Node *)(uintptr_t)node)->n);",
            "mix((char SP_GC *)&node->kids[n % 2] - (char SP_GC *)node);",
        ]
    )
    return statement(
        f"{{ Ref node = {w.scope.ref()}; u64 n = {w.scope.number()}; {use}",
        collect(w),
        f"  {use} see(node); }}",
    )


@rule(1)
def services(w: Writer) -> Statement:
    hold, release = w.scope.random.choice(
        [
            (
                "struct Node *raw = (struct Node *)sp_pin(node);",
                "mix(raw->n); see(raw->next); sp_unpin(node);",
            ),
            (
                "sp_handle handle = sp_handle_new(node);",
                "see((Ref)sp_handle_get(handle)); sp_handle_free(handle);",
            ),
            ("struct Node local = {}; local.next = node;", "see((Ref)&local);"),
            ("", "sp_keep_alive(node);"),
        ]
    )
    node = f"fresh({w.scope.number()}, {w.scope.ref()})"
    return statement(f"{{ Ref node = {node}; {hold}", collect(w), f"  {release} }}")
