// Opaque calls carry an operation through the optimiser unchanged. The early
// phase makes them, and the late phase turns them back into instructions.
#ifndef SEEDPOINT_SUPPORT_OPAQUE_H
#define SEEDPOINT_SUPPORT_OPAQUE_H

#include "support/LLVM.h"

namespace seedpoint {

enum class Opaque {
  None,
  /// To or from an address. It has a side effect, so it keeps its place among
  /// calls and loops: the optimiser believes that addresses never change.
  Cast,
  /// `p - q`, which no move changes. It is pure.
  Difference,
  /// memcpy and memmove of bytes that may be references.
  Copy,
  Move,
  /// memset of bytes that may be references.
  Fill,
  /// The callee of a call from native code, hidden from the inliner.
  Callee,
  /// Stands for a collection nearby. It may read and write any memory.
  Clobber,
  /// A place at which a poll may go. It may read any memory.
  PollSite,
  /// Copies a raw address before a call that is passed it, or uses that copy
  /// after the call.
  Hold,
  /// To or from an ambiguous word. See AmbiguousWords.h.
  Member,
  Carry,
  /// Gives a local an exact layout, and makes its address escape.
  Layout,
};

Opaque opaqueKind(const Value *V);
CallInst *createOpaque(IRBuilder<> &B, Opaque Kind, Type *Result,
                       ArrayRef<Value *> Operands);

/// Removes the declarations of opaque calls, and of what SP_TYPE expands to.
void eraseUnusedPlaceholders(Module &M);

/// A bit-preserving cast between integers and pointers of any address space.
Value *createPlainCast(IRBuilder<> &B, Value *V, Type *To);

/// If `V` turns a managed pointer into an integer or a raw pointer, in any
/// spelling, the managed pointer. An ambiguous word is no address.
Value *addressTakenFrom(Value *V);

/// The instructions that take addresses.
SmallVector<Instruction *> addressSources(Function &F);

/// If `V` makes a managed pointer from an integer or a raw pointer, that.
Value *referenceMadeFrom(Value *V);

} // namespace seedpoint

#endif
