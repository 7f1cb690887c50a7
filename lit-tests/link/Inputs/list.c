#include "list.h"

static Ref Kept;
static _Thread_local Ref KeptByThread;

Ref buildList(long N, Ref (*Make)(long)) {
  if (N == 0) {
    Kept = cell(100);
    KeptByThread = cell(busy(4));
    return NULL;
  }
  Ref Head = Make(N);
  Ref Tail = buildList(N - 1, Make);
  Head->next = Tail;
  return Head;
}

long keptSum(void) { return Kept->v + KeptByThread->v; }

// Nothing calls this, so --gc-sections drops it, and must drop its map too.
Ref unusedFunction(Ref Held) {
  cell(0);
  return Held;
}

// Its objects have this image's descriptor.
Ref libraryCell(long Value) { return cell(Value); }
