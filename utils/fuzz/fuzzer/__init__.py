"""Tests the compiler with random programs, which mix these at random.

Data: Struct types with nested arrays, bit-fields and over-alignment; locals,
    variable-length arrays, globals and thread-locals; fixed, array, flexible and
    large objects; tagged words under three taggings.
Unions: A tag and members of random types and order, with or without SP_LIVE_MEMBER,
    wherever a struct may be; numbers that equal an address.
Pointers: To stack slots; interior and one past the end; differences; static and
    stack objects behind managed pointers; short-lived raw casts; pins and handles.
Callbacks: A scanned stack, a slot that is only sometimes a root, and a traced
    variant, each changed around loops and recursions that touch no memory.
Files: Three batches in ten are compiled as two files, at different levels. A
    library built without the plugin calls back, and is lent raw addresses.
Copies: Struct assignment, `memcpy`, `memmove`, `memset`, `memcmp`, untyped helpers,
    atomics, loops that vectorise.
Calls: Structs in registers and in memory, ten arguments, indirect, variadic,
    sibling and `musttail` calls, the `preserve_none` and Swift conventions,
    callbacks from libc and native code, inline assembly, huge and dynamic frames.
Control: Long counted loops, irreducible loops, computed gotos, switches, `setjmp`,
    cleanups; in C++, exceptions, destructors, lambdas and virtual calls.
Stacks: Fibers, with or without an owner, that write the locals of a suspended
    stack; in C++, any statement on a fiber or in a coroutine.
IR: One batch in six is SSA as a front end emits it: structs, arrays and vectors of
    references in phis, selects, calls and memory.
Options: `-O0` to `-O3`, `-Os` and `-Oz`; `-g`, `-fPIC`, AVX2 and AVX-512, realigned
    and probed stacks, full and thin LTO, `-static`, no PIE, lld, `--gc-sections`,
    stripping and others.
"""
