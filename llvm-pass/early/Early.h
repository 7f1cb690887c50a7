// The early phase sees a module as its front end wrote it. It records what the
// optimiser would erase, and hides what the optimiser would get wrong.
#ifndef SEEDPOINT_EARLY_EARLY_H
#define SEEDPOINT_EARLY_EARLY_H

#include "support/LLVM.h"

namespace seedpoint {

void runEarlyPhase(Module &M, FunctionAnalysisManager &FAM);

/// Readies a module for the optimiser again in a link-time pipeline.
void resumeAtLinkTime(Module &M);

/// Marks the functions that are hand-managed, or cannot be instrumented.
void markNative(Module &M);

/// Marks the functions that can never collect, whatever the optimiser does.
void markLeaves(Module &M);

/// Stops the optimiser from looking through a native function's calls.
void isolateNative(Function &F);

/// Refuses IR that the later steps have no correct translation for.
void checkSupported(Function &F);

/// Turns each sp_type_derive into a constant descriptor.
void deriveTypes(Module &M);

/// Lists the globals that hold references, for the runtime.
void listGlobalRoots(Module &M);

/// Gives accesses that move references as integers their true types.
void retypeWords(Function &F);

/// Makes each copy or fill that may hold references typed or opaque.
void protectCopies(Function &F);

/// Refuses an address that outlives a safepoint. May promote locals to see it.
void checkCasts(Function &F, FunctionAnalysisManager &FAM);

/// Checks the casts to and from addresses, then makes them opaque.
void protectCasts(Function &F, FunctionAnalysisManager &FAM);

} // namespace seedpoint

#endif
