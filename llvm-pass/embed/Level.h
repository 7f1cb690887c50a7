#ifndef SEEDPOINT_EMBED_LEVEL_H
#define SEEDPOINT_EMBED_LEVEL_H

#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Support/Error.h"

namespace seedpoint {

/// Reads the C API's optimisation level.
inline llvm::Expected<llvm::OptimizationLevel> levelNumbered(unsigned Number) {
  using Level = llvm::OptimizationLevel;
  for (Level Candidate : {Level::O0, Level::O1, Level::O2, Level::O3})
    if (Candidate.getSpeedupLevel() == Number)
      return Candidate;
  return llvm::createStringError("the optimisation level is " +
                                 llvm::Twine(Number) + "; use 0 to 3");
}

} // namespace seedpoint

#endif
