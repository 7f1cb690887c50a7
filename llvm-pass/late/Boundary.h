// The steps that let control pass to foreign code and come back. abi.h has the
// sequences, and docs/threads.md what they promise.
#ifndef SEEDPOINT_LATE_BOUNDARY_H
#define SEEDPOINT_LATE_BOUNDARY_H

#include "support/EntryPoints.h"
#include "support/LLVM.h"

namespace seedpoint {

class Runtime;

/// Sends calls that start threads or install signal handlers to the runtime,
/// and tells it where a jump may land.
void redirectLibraryCalls(Function &F);

/// Whether a call names a function of the C or C++ library.
bool isLibraryCall(const CallBase &Call, const TargetLibraryInfo &Library);

/// Whether the frame has nothing left to do, and so no roots, once `Call`
/// begins. Code generation may then make it a jump, which a statepoint is not.
bool isInTailPosition(CallBase &Call);

/// Those of `Sources` that no call holds in place.
SmallVector<Instruction *> unheldAddresses(Function &F,
                                           ArrayRef<Instruction *> Sources);

/// Gives each call that may collect a bundle of the raw addresses that it must
/// keep in place. The opaque calls must not have been lowered yet.
void pinAddresses(Function &F, const TargetLibraryInfo &Library,
                  bool ModuleUsesHeap);

/// If the callee may be foreign, replaces `Call` by one that lets other threads
/// collect meanwhile. Returns the call that now stands for it.
CallBase &routeForeignCall(CallBase &Call, const TargetLibraryInfo &Library);

/// Tests, before `Call`, whether the plugin compiled its callee. If that has an
/// alignment of its own, only the runtime can tell.
Value *hasMarker(CallBase &Call);

/// Whether the runtime's stubs can pass on such a call.
bool stubCanForward(CallingConv::ID Convention, FunctionType *Signature,
                    AttributeList Attributes);

/// Makes, before `Call`, a copy of it that calls `Stub` (sp_call or
/// sp_callback), with its own callee as the target. `Direct`, if given, says
/// when to call that callee instead.
CallBase *callThroughStub(CallBase &Call, EntryPoint Stub, uint64_t Flags = 0,
                          Value *Direct = nullptr);

/// Whether code may be added to `F` that reads the thread's sp_mutator.
bool mayUseRuntime(const Function &F);

/// Whether foreign code may call `F`, and `F` may then touch the heap. It must
/// be asked before `F` is lowered.
bool needsEntryTest(Function &F);

/// Marks `F` as not foreign, if unknown code may call it. With `Test`, it also
/// brings its thread in. This is the last step of lowering.
void guardEntry(Function &F, bool Test, Runtime &RT);

} // namespace seedpoint

#endif
