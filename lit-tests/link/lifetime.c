// Roots are found before main and after it: in constructors, which the dynamic
// loader calls, and in destructors that run after the program's own.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -DLIBRARY -fPIC -shared %s -o library.so
// RUN: %cc %s ./library.so -o app
// RUN: %stress ./app %check
//
// The program's maps are not registered while a library is being initialised.
// RUN: %cc -DLIBRARY -DTOO_EARLY -fPIC -shared %s -o library.so
// RUN: %cc %s ./library.so -o app
// RUN: not --crash ./app 2>&1 | FileCheck %s
// CHECK: error: the code at {{.*}}app+0x{{.*}} ran during a collection, before
#include "case.h"

long inProgram(void);
extern long Constructed;

#ifdef LIBRARY
long Constructed;

__attribute__((constructor)) static void first(void) {
  Ref Held = cell(5);
  Constructed = busy(3) + Held->v;
#ifdef TOO_EARLY
  inProgram();
#endif
}

__attribute__((destructor)) static void last(void) {
  (void)CHECK(Constructed == 9 && inProgram() == 7);
}
#else
static Ref Global;

long inProgram(void) {
  Ref Held = cell(3);
  Global = cell(4);
  sp_collect(SP_FULL);
  return Held->v + Global->v;
}

int main(void) { return ++Constructed != 9; }
#endif
