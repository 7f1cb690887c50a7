// A library and the program that loads it both have an inline function, and the
// loader prefers the program's. The library must not run a copy that was built
// without the plugin, however it reaches the function. If the program's copy is
// instrumented, the two agree on its address.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: g++ -I %build/include -I %inputs -DHOST -c %s -o plain.o
// RUN: g++ -I %build/include -I %inputs -DHOST -fno-pie -c %s -o fixed.o
// RUN: seedpoint c++ -I %inputs -DHOST -DSAME_ADDRESS -c %s -o instrumented.o
// RUN: for level in -O0 -O2; do for host in plain.o 'fixed.o -no-pie' instrumented.o; do \
// RUN:   seedpoint c++ $level -I %inputs -fPIC -shared %s -o library.so && \
// RUN:   seedpoint c++ $host ./library.so -rdynamic -o program && \
// RUN:   %stress ./program 2>&1 | FileCheck %inputs/moved.check || exit; done; done
#include <seedpoint/gc.h>
#include <stdio.h>

typedef long SP_GC *Ref;
extern "C" Ref make(long value);

#define HOLD_ACROSS_COLLECTION                                                 \
  Ref held = make(42);                                                         \
  sp_collect(SP_FULL);                                                         \
  return *held

inline long by_address() { HOLD_ACROSS_COLLECTION; }

template <int> __attribute__((noinline)) long instantiated() {
  HOLD_ACROSS_COLLECTION;
}

struct Base {
  virtual long method() = 0;
};
struct Object final : Base {
  long method() override { HOLD_ACROSS_COLLECTION; }
};
template <int> struct Box : Base {
  long method() override { HOLD_ACROSS_COLLECTION; }
};
template struct Box<0>;

using Function = long (*)();
bool library_is_right(Base *from_host);
Function address_in_library();

#ifdef HOST
Function volatile in_host[] = {by_address, instantiated<0>};

int main() {
  Object object;
  bool right = library_is_right(&object);
#ifdef SAME_ADDRESS
  right &= address_in_library() == in_host[0];
#endif
  puts(right ? "ok" : "wrong");
}
#else
template long instantiated<0>();

static Function volatile table[] = {by_address};

Ref make(long value) {
  Ref made = SP_NEW(long);
  *made = value;
  return made;
}

Function address_in_library() { return by_address; }

bool library_is_right(Base *from_host) {
  Object object;
  Box<0> box;
  Base *volatile objects[] = {&object, &box, from_host};
  for (Base *each : objects)
    if (each->method() != 42)
      return false;
  return table[0]() == 42 && address_in_library()() == 42 &&
         table[0] == address_in_library() && instantiated<0>() == 42 &&
         dynamic_cast<Object *>(from_host);
}
#endif
