// The part of the plugin that runs in code generation, and writes stack maps.
#ifndef SEEDPOINT_MAPS_MAPS_H
#define SEEDPOINT_MAPS_MAPS_H

#include "support/LLVM.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace seedpoint {

/// Makes the strategy and its printer known to LLVM. Calling it again is safe.
void registerStrategy();

/// Why `Machine` cannot compile a lowered module, with the cure; or null.
const char *machineProblem(const Module &M, const TargetMachine &Machine);

} // namespace seedpoint

#endif
