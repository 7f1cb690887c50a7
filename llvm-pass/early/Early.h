// The early phase sees a module as its front end wrote it. It records what the
// optimiser would erase, and hides what the optimiser would get wrong.
#ifndef SEEDPOINT_EARLY_EARLY_H
#define SEEDPOINT_EARLY_EARLY_H

#include "support/EntryPoints.h"
#include "support/LLVM.h"

namespace seedpoint {

class UnionTypes;
struct AllocatedTypes;

void runEarlyPhase(Module &M, FunctionAnalysisManager &FAM);

/// Readies a module for the optimiser again in a link-time pipeline.
void resumeAtLinkTime(Module &M);

/// Takes out what <seedpoint/gc.h> adds for files that the plugin does not see.
void dropNativeFileMarks(Module &M);

/// Keeps each raw address that is passed to a call in use until that call ends,
/// and refuses a callee that is known to keep it for longer.
void holdAddresses(Module &M, const SmallPtrSetImpl<Function *> &Functions);

/// Marks the functions that are hand-managed, or cannot be instrumented.
void markNative(Module &M);

/// Marks the functions that can never collect, whatever the optimiser does.
/// Returns those that start too much work to go without a poll.
SmallVector<Function *> markLeaves(Module &M);

/// Sends direct calls to a copy of an inline leaf whose name only leaves have,
/// and returns that copy.
Function *separateLeafCopy(Function &F);

/// Gives the image a constructor that calls a function of the runtime.
void callAtStart(Module &M, EntryPoint Entry, ArrayRef<Value *> Arguments,
                 int Priority);

/// Keeps instrumented copies of inline functions apart from others, or where
/// they must share a name, makes those that use references win. This comes
/// after the optimiser, which discards most of them.
void preferInstrumentedCopies(Module &M);

/// Tell the optimiser that loops, calls, recursions and function entries may
/// collect, though they have no polls yet. Two run again as the optimiser goes
/// on, and return whether they changed anything.
void announceCollections(Function &F, const TargetLibraryInfo &Library);
bool announceRecursion(ArrayRef<Function *> Cycle);
bool announcePollOnEntry(Function &F);

/// Runs among the optimiser's passes, and frees the loops that need no poll
/// site. Returns whether it changed anything.
bool relaxPollSites(Function &F, FunctionAnalysisManager &FAM,
                    bool BeforeVectoriser);

/// Stop the optimiser from loading a reference that the program would not. The
/// second runs again after inlining, and returns whether it changed anything.
void forgetValidAddresses(Function &F);
bool keepLoadsInPlace(Function &F);

/// Stops the optimiser from looking through a native function's calls. Returns
/// whether it hid one.
bool isolateNative(Function &F);

/// Refuses IR that the later steps have no correct translation for.
void checkSupported(Function &F);

/// Turns each sp_type_derive into a constant descriptor.
void deriveTypes(Module &M, UnionTypes &Unions, AllocatedTypes &Allocated);

/// Answers each call to sp_type_plain_pointers, while its probe has a type.
void countPlainPointers(Module &M);

/// Lists the globals that hold references, for the runtime.
void listGlobalRoots(Module &M, UnionTypes &Unions);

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
