// What a run has done so far. Under a supervisor this is the shared result
// file; otherwise it is private memory of the same shape.
#ifndef SEEDPOINT_SCHEDULE_RESULTS_H
#define SEEDPOINT_SCHEDULE_RESULTS_H

#include "schedule/Wire.h"

namespace seedpoint::schedule {

wire::Result &results();
bool isSupervised();

/// Writes results to this file from now on, and closes the descriptor. Does
/// nothing if another process has claimed the file.
void openResults(int Descriptor);
/// For the child of the program's own fork, which is no part of the run.
void leaveResults();

/// Both need SharedLock.
void listEntry(const wire::Entry &Collection);
void listSite(size_t Index, const wire::Site &Site);

/// The image and offset of an address. Async-signal-safe.
wire::Place placeOf(uintptr_t Address);
/// An image's file name without folders, or "" for the executable.
const char *libraryName(uint32_t Image);

} // namespace seedpoint::schedule

#endif
