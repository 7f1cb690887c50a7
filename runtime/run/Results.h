// What a run has done so far. Under a supervisor this is the shared result
// file; otherwise it is private memory of the same shape.
#ifndef SEEDPOINT_RUN_RESULTS_H
#define SEEDPOINT_RUN_RESULTS_H

#include "run/Wire.h"

namespace seedpoint::schedule {

wire::Result &results();
bool isSupervised();
bool isGuest();

/// Writes results to this file from now on, and closes the descriptor. If
/// another process has claimed the file, this one becomes a guest.
void openResults(int Descriptor);
/// Becomes a guest of the run whose file this is, if it has begun.
void joinResults(const char *Path);
/// Makes a guest of the child of the program's own fork.
void leaveResults();

/// These do nothing unless the process is a guest. Async-signal-safe.
void shareFinding(const wire::Finding &Found);
void shareWork(bool Scheduled, uint64_t Moved, bool Effective);

/// Both need SharedLock.
void listEntry(const wire::Entry &Collection);
void listSite(size_t Index, const wire::Site &Site);

/// The image and offset of an address. Async-signal-safe.
wire::Place placeOf(uintptr_t Address);
/// An image's file name without folders, or "" for the executable.
const char *libraryName(uint32_t Image);

} // namespace seedpoint::schedule

#endif
