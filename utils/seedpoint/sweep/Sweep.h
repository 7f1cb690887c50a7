// The `sweep` command.
#ifndef SEEDPOINT_SWEEP_SWEEP_H
#define SEEDPOINT_SWEEP_SWEEP_H

#include "sweep/Options.h"

namespace seedpoint::tool {

/// Runs every case under every seed, reports, and returns the exit status.
int sweep(const Options &Opts);

} // namespace seedpoint::tool

#endif
