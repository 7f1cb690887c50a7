// Conversions to and from ambiguous words.
//
// A live ambiguous word keeps in place whatever it points at, so it never
// changes, and every conversion is pure. There are three sorts:
//
// - A number uses plain casts, which the optimiser may fold as it likes.
// - A member that is a pointer uses Opaque::Member. The reference on its other
//   side is an ordinary root.
// - A word whose meaning is unknown uses Opaque::Carry. Calls and atomics move
//   a union in whatever type the ABI picks, and the value of that type is a
//   carrier. The late phase pins carriers where they cross a safepoint.
#ifndef SEEDPOINT_SUPPORT_AMBIGUOUSWORDS_H
#define SEEDPOINT_SUPPORT_AMBIGUOUSWORDS_H

#include "support/LLVM.h"

namespace seedpoint {

/// Converts between an ambiguous word and any other 8-byte scalar.
Value *convertMember(IRBuilder<> &B, Value *V, Type *To);
Value *convertCarrier(IRBuilder<> &B, Value *V, Type *To);

/// Whether `V` is one of the opaque conversions.
bool isWordConversion(const Value *V);

/// Folds the pairs of conversions that inlining and promotion bring together.
/// Returns whether it changed anything.
bool foldWordConversions(Function &F);

/// Moves each conversion of a carrier beside the carrier's other end, which the
/// optimiser may have taken it away from. Returns whether there was one.
bool shortenCarriers(Function &F);

/// Makes `I` produce a `T`, and gives the users of `Read`, which is `I` or a
/// cast of it, a conversion of that.
void retypeResult(Instruction *I, Type *T, Instruction *Read,
                  Value *(*Convert)(IRBuilder<> &, Value *, Type *));

} // namespace seedpoint

#endif
