// Gives a program the same addresses in every start, so that one which seeds a
// hash from an address does the same in a run and in its replay.
//
// Turning off the kernel's randomisation fixes the images and the heap. The
// stack starts below the arguments and the environment, which differ between a
// run and its replay, so the environment is padded to a round size.
#ifndef SEEDPOINT_SUPERVISE_LAYOUT_H
#define SEEDPOINT_SUPERVISE_LAYOUT_H

#include "support/Text.h"

namespace seedpoint::tool {

enum class Layout { Random, Fixed };

/// False where a sandbox forbids it, as Docker's default one does.
bool canFixLayout();

/// For what this thread executes from now on. Async-signal-safe.
void turnOffRandomisation();

void padEnvironment(Words &Environment, const Words &Args);

/// The shell words that run the command after them in the fixed layout.
std::string replayWrapper();

/// Executes the command in the fixed layout, in place of this process.
[[noreturn]] void executeInFixedLayout(const Words &Command);

} // namespace seedpoint::tool

#endif
