// Which types, values and functions the collector cares about.
#ifndef SEEDPOINT_SUPPORT_MANAGED_H
#define SEEDPOINT_SUPPORT_MANAGED_H

#include "support/LLVM.h"

namespace seedpoint {

inline constexpr StringLiteral StrategyName = "seedpoint";
inline constexpr StringLiteral NativeAttribute = "seedpoint-native";
/// On bitcode that was made without the plugin and knows nothing of the heap.
inline constexpr StringLiteral ForeignAttribute = "seedpoint-foreign";
/// On the argument that tells one of the runtime's stubs what to call.
inline constexpr StringLiteral StubTargetAttribute = "seedpoint-target";
inline constexpr StringLiteral LeafAttribute = "gc-leaf-function";
/// On a function whose leaf mark came with the input, and was not inferred.
inline constexpr StringLiteral PromisedAttribute = "seedpoint-promised";
/// Each phase marks what it has finished, so that running it again is harmless.
inline constexpr StringLiteral PreparedAttribute = "seedpoint-prepared";
inline constexpr StringLiteral LoweredAttribute = "seedpoint-lowered";
/// On a library call that is `nobuiltin` only until the late phase.
inline constexpr StringLiteral KeptAsCallAttribute = "seedpoint-held";

/// Ends the name of an inline function's copy that is a leaf. Sample profiles
/// match a name without its `.llvm.` suffix.
inline constexpr StringLiteral LeafCopySuffix = ".llvm.leaf";
/// Ends the name of any other copy that only instrumented files share.
inline constexpr StringLiteral OwnCopySuffix = ".llvm.gc";

inline bool isInSpace(const Type *T, unsigned Space) {
  return T->isPtrOrPtrVectorTy() && T->getPointerAddressSpace() == Space;
}
inline bool isTagged(const Type *T) {
  return isInSpace(T, SP_VALUE_ADDRESS_SPACE);
}
inline bool isAmbiguous(const Type *T) {
  return isInSpace(T, SP_AMBIGUOUS_ADDRESS_SPACE);
}
/// A reference, a tagged word or an ambiguous word, or a vector of them.
inline bool isManaged(const Type *T) {
  return isInSpace(T, SP_REF_ADDRESS_SPACE) || isTagged(T) || isAmbiguous(T);
}
bool containsManaged(const Type *T);
bool containsAmbiguous(const Type *T);
/// Whether any value, local or parameter in memory holds a managed word.
bool mentionsManaged(Function &F);

inline bool isInstrumented(const Function &F) {
  return !F.isDeclaration() && !F.hasFnAttribute(NativeAttribute);
}

/// Tells the optimiser that managed pointers are not integers. Code generation
/// insists on the target's own layout, so the late phase takes it back.
void setNonIntegral(Module &M, bool On);

/// Extracts each managed scalar of a scalar, vector or aggregate, in order.
SmallVector<Value *, 2> extractManaged(IRBuilder<> &B, Value *V);

/// The inverse: a `T` made of these scalars, and zero elsewhere.
Value *assembleManaged(IRBuilder<> &B, Type *T, ArrayRef<Value *> Scalars);

/// Calls `Visit` for each non-aggregate part of `T`, with its index path.
void forEachField(
    Type *T, const DataLayout &DL,
    function_ref<void(Type *, ArrayRef<unsigned> Path, uint64_t Offset)> Visit);

} // namespace seedpoint

#endif
