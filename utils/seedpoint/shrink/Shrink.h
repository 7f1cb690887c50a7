// The `shrink` and `run` commands. Each returns its exit status.
#ifndef SEEDPOINT_SHRINK_SHRINK_H
#define SEEDPOINT_SHRINK_SHRINK_H

#include "sweep/Options.h"

namespace seedpoint::tool {

int shrink(const Options &Opts, uint64_t Seed, uint64_t MaxTrials);

struct RunOptions {
  Words Lines; // each FILE:LINE
  std::string Kind = "full";
  std::string Depth; // empty for the default
  Words Images;      // libraries that the program loads later
};

/// Runs Opts.Command in the foreground, collecting at source lines.
int runAtLines(const Options &Opts, const RunOptions &At);

} // namespace seedpoint::tool

#endif
