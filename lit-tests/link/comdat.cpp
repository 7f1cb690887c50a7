// An inline function has different frames at -O0 and -O2. Whichever copy the
// linker keeps, it must keep that copy's map and no other.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint c++ -I %inputs -O0 -DMAIN -c %s -o slow.o
// RUN: seedpoint c++ -I %inputs -O2 -c %s -o fast.o
// RUN: for linker in bfd lld; do \
// RUN:   for order in "slow.o fast.o" "fast.o slow.o -Wl,--gc-sections"; do \
// RUN:     seedpoint c++ -fuse-ld=$linker $order -o app \
// RUN:       && %stress ./app %check \
// RUN:       && seedpoint maps app | grep -F 'function hold(' | count 1 \
// RUN:       || exit 1; \
// RUN:   done; \
// RUN: done
#include "case.h"

inline Ref Latest;
inline thread_local Ref LatestOfThread;

NOINLINE inline long hold(Ref Held) {
  static Ref First = Held;
  Latest = LatestOfThread = Held;
  busy(3);
  return Held->v + First->v + Latest->v + LatestOfThread->v;
}

long fromOtherObject();

#ifdef MAIN
int main() { return CHECK(hold(cell(1)) == 4 && fromOtherObject() == 31); }
#else
long fromOtherObject() { return hold(cell(10)); }
#endif
