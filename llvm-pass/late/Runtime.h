// How compiled code reaches the runtime.
#ifndef SEEDPOINT_LATE_RUNTIME_H
#define SEEDPOINT_LATE_RUNTIME_H

#include "support/EntryPoints.h"
#include "support/LLVM.h"

namespace seedpoint {

/// On a function that native code calls, which may be outside when it does.
inline constexpr StringLiteral NativeCallerAttribute =
    "seedpoint-native-caller";

class Runtime {
public:
  Runtime(Module &M, std::optional<int64_t> MutatorOffset)
      : M(M), MutatorOffset(MutatorOffset) {}

  /// The address of a field of this thread's sp_mutator. It is good until the
  /// next call, after which a fiber may be on another thread.
  Value *field(IRBuilder<> &B, uint64_t Offset);
  GlobalVariable *mutator();

  /// Declares one of the entry points that preserve the caller's registers.
  FunctionCallee slowPath(EntryPoint Entry, Type *Result,
                          ArrayRef<Type *> Parameters);

private:
  Value *findOnAArch64(IRBuilder<> &B);
  bool isStillCurrent(const IRBuilder<> &B) const;

  Module &M;
  /// What findOnAArch64 last gave.
  WeakVH Recent;
  std::optional<int64_t> MutatorOffset;
};

/// Calls a runtime function that never collects. Its result is void by default.
CallInst *callLeaf(IRBuilder<> &B, EntryPoint Entry,
                   ArrayRef<Value *> Arguments = {}, Type *Result = nullptr);

/// Branches, before `At`, to a new cold block if `Condition` holds. Returns
/// that block's terminator.
Instruction *ifRarely(Value *Condition, Instruction *At);

/// A copy of a word that code generation cannot see through.
inline Value *createOpaqueCopy(IRBuilder<> &B, Value *V) {
  Type *T = V->getType();
  return B.CreateCall(
      InlineAsm::get(FunctionType::get(T, T, false), "", "=r,0", false), V);
}

/// A function made by the plugin: native, and already in its final form.
Function *createHelper(Module &M, FunctionType *Signature, const Twine &Name);

/// Whether the barrier's table has a state for this word's block. It has no
/// false negatives, and the runtime checks again.
Value *mayBeInHeap(IRBuilder<> &B, Runtime &RT, Value *Word);

} // namespace seedpoint

#endif
