// Collections of the young generation. The world is stopped.
#ifndef SEEDPOINT_COLLECT_MINOR_H
#define SEEDPOINT_COLLECT_MINOR_H

#include "collect/Outcome.h"

namespace seedpoint {

/// Which survivors grow old.
enum class Promotion { Aged, All, None };

/// Whether there is surely room to copy every young object.
bool prepareMinor();

/// Moves every young survivor but pinned and large ones, which grow old.
Outcome collectMinor(Promotion Rule);

/// Makes every young block old, with no tracing. Dead objects there wait for a
/// full collection. It pays when most of them are alive anyway.
void promoteInPlace();

} // namespace seedpoint

#endif
