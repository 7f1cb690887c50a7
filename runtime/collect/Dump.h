// Collects, and puts a snapshot of what is left in a file.
#ifndef SEEDPOINT_COLLECT_DUMP_H
#define SEEDPOINT_COLLECT_DUMP_H

#include "threads/Thread.h"

namespace seedpoint {

/// As sp_heap_dump.
int dumpHeap(Thread &Self, const char *Path, const Frame &Caller);

/// Does what SEEDPOINT_OOM_DUMP asks for, if anything.
void dumpExhaustedHeap(Thread &Self, const Frame &Caller);

} // namespace seedpoint

#endif
