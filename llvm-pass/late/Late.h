// The late phase turns optimised IR, in which objects never seem to move, into
// code that says where they may and finds them again afterwards.
#ifndef SEEDPOINT_LATE_LATE_H
#define SEEDPOINT_LATE_LATE_H

#include "support/LLVM.h"

namespace seedpoint {

class InjectedFault;
class Runtime;
class Thunks;

/// Needs a module that has had the early phase.
void runLatePhase(Module &M, FunctionAnalysisManager &FAM);

/// Single steps of the late phase, for tests.
void runBarriersAlone(Module &M, FunctionAnalysisManager &FAM);
void runStatepointsAlone(Module &M, FunctionAnalysisManager &FAM);

/// Inserts a call to sp_safepoint wherever a loop or a recursion needs one.
void placePolls(Module &M, FunctionAnalysisManager &FAM);

/// Whether a call can lead back into the program's own code.
bool mayCallBack(const CallBase &Call, const TargetLibraryInfo &Library);

/// Makes each function tell the runtime before a pointer into an object can
/// reach the heap.
void noteInteriorPointers(ArrayRef<Function *> Functions);

/// The writes that need a barrier. This must see allocations before they are
/// expanded, and expansion must see stores before barriers split their blocks.
SmallVector<Instruction *> findBarriers(Function &F, InjectedFault &Drop);
void insertBarriers(ArrayRef<Instruction *> Writes, Runtime &RT);

/// Gives a barrier to each memory output of inline assembly that holds a
/// reference.
void rememberAssemblyOutputs(Function &F);

/// Expands polls and allocations into a fast path and a cold call.
void expandFastPaths(Function &F, Runtime &RT);

/// Replaces the opaque calls, and the runtime functions that are inline.
void lowerOpaqueCalls(Function &F);
void expandLengths(Function &F);

/// Leaves only calls that LLVM's statepoint lowering gets right, and says which
/// need no record and which need a mark. `Cycle` is the recursion that `F` is
/// in.
void normaliseCalls(Function &F, ArrayRef<Function *> Cycle,
                    const TargetLibraryInfo &Library, Thunks &Wrappers);

/// Turns each call that may collect into a statepoint that lists its roots.
void insertStatepoints(Function &F, InjectedFault &Drop);

/// Lets the base case of a recursion return without making a frame.
void separateEarlyReturn(Function &F, ArrayRef<Function *> Cycle);

/// Makes a collection under a callee that was promised to be a leaf stop the
/// program.
void guardPromisedLeaves(Function &F);

/// ThreadSanitizer gives each call that may throw a cleanup, which a statepoint
/// would not survive. So this does it beforehand.
void addSanitizerCleanups(Function &F);

/// Readies a lowered function for the sanitizers and for code generation.
void prepareForLaterPasses(Function &F);

/// Adds the constructor and destructor that tell the runtime about the image.
void registerImage(Module &M, Runtime &RT);

} // namespace seedpoint

#endif
