// IR shows only one member of a union, so its references need the clang plugin.
//
// DEFINE: %{clang} = clang -fpass-plugin=%plugin -I %build/include -c %s -o %t.o
// RUN: not %{clang} 2>&1 | FileCheck %s
// RUN: not %{clang} -DFIRST='long i' -DSECOND='Ref r' 2>&1 | FileCheck %s
// CHECK: error: a reference is in 'union.anon', whose members are not known
// CHECK: note: compile with 'seedpoint cc', or give clang -fplugin=
//
// A union beside a reference needs nothing.
// RUN: %{clang} -DFIRST='long i' -DSECOND='double d' -DBESIDE
#include <seedpoint/gc.h>

#ifndef FIRST
#define FIRST Ref r
#define SECOND long i
#endif

typedef long SP_GC *Ref;

struct {
  int kind;
  union {
    FIRST;
    SECOND;
  };
#ifdef BESIDE
  Ref r;
#endif
} values[4];

void keep(int index, Ref object) { values[index].r = object; }
