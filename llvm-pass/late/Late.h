// The late phase turns optimised IR, in which objects never seem to move, into
// code that says where they may and finds them again afterwards.
#ifndef SEEDPOINT_LATE_LATE_H
#define SEEDPOINT_LATE_LATE_H

#include "support/LLVM.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace seedpoint {

class Mutation;
class Runtime;
class Thunks;

void runLatePhase(Module &M, FunctionAnalysisManager &FAM);

/// Inserts a call to sp_safepoint wherever a loop or a recursion needs one.
void placePolls(Module &M, FunctionAnalysisManager &FAM);

/// Marks a back edge of a loop that ends soon enough to need no poll. The mark
/// names the edge, since an outer loop may share the latch.
void markShort(BasicBlock *Latch, BasicBlock *Header);
bool isMarkedShort(BasicBlock *Latch, BasicBlock *Header);
inline constexpr uint64_t MaxShortTrips = 256;

/// Whether a call can lead back into the program's own code.
bool mayCallBack(const CallBase &Call, const TargetLibraryInfo &Library);

/// Routes thread creation and blocking calls through the runtime.
void cooperateWithThreads(Function &F, Thunks &Wrappers);

/// Does the same for std::thread::join where its address is taken.
void cooperateInIndirectJoins(Module &M, Thunks &Wrappers);

/// The writes that need a barrier. This must see allocations before they are
/// expanded, and expansion must see stores before barriers split their blocks.
SmallVector<Instruction *> findBarriers(Function &F, Mutation &Drop);
void insertBarriers(ArrayRef<Instruction *> Writes, Runtime &RT);

/// Gives a barrier to each memory output of inline assembly that holds a
/// reference.
void rememberAssemblyOutputs(Function &F);

/// Expands polls and allocations into a fast path and a cold call.
void expandSafepoints(Function &F, Runtime &RT);

/// Replaces the opaque stand-ins, and the runtime functions that are inline.
void lowerStandIns(Function &F);

/// Leaves only calls that LLVM's statepoint lowering gets right, and says which
/// need no record and which need a mark. `Cycle` is the recursion that `F` is
/// in.
void normaliseCalls(Function &F, ArrayRef<Function *> Cycle,
                    const TargetLibraryInfo &Library, Thunks &Wrappers);

/// Turns each call that may collect into a statepoint that lists its roots.
void insertStatepoints(Function &F, Mutation &Drop);

/// Adds the constructor and destructor that tell the runtime about the image.
void registerImage(Module &M, Runtime &RT);

/// Refuses a lowered function that could lose a root or never stop.
void verifyLowered(Function &F, FunctionAnalysisManager &FAM);

/// Why `Machine` cannot compile a lowered module, with the cure; or null.
const char *machineProblem(const Module &M, const TargetMachine &Machine);

} // namespace seedpoint

#endif
