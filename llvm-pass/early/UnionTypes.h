// Gives unions IR types that show where a reference may be.
//
// A word that is a reference in one member and something else in another
// becomes an ambiguous word. That is right for every value of the union, so the
// rest of the compiler needs to know nothing more. Where a type also says which
// member is live, its exact layout is used in place of that one.
#ifndef SEEDPOINT_EARLY_UNIONTYPES_H
#define SEEDPOINT_EARLY_UNIONTYPES_H

#include "support/Slots.h"

#include <map>

namespace seedpoint {

class UnionTypes {
public:
  /// Reads what the front end says of its unions, and takes it out of `M`.
  explicit UnionTypes(Module &M);

  /// Changes the types of globals, locals, parameters in memory and offsets.
  /// Accesses come first: see retypeUnionAccesses.
  void retypeGlobals();
  void retypeStorage(Function &F);
  void retypeOffsets(Function &F);

  /// `T` with ambiguous words in its unions.
  Type *withAmbiguousWords(Type *T);
  bool knowsUnions() const { return !Members.empty(); }
  bool isMixedUnion(Type *T) {
    return Members.contains(T) && withAmbiguousWords(T) != T;
  }

  /// Whether some union may be passed in registers, and whether as a reference.
  bool hasSmallUnions() const { return HasSmallUnions; }
  bool passesUnionsAsReferences() const { return PassesAsReferences; }

  /// The slots of a type that has its ambiguous words, with cases in place of
  /// those that a tag decides. `TagFirst` leaves out each tag that follows its
  /// union, and so is written after it by an initialiser.
  Slots exactSlots(Type *T, bool TagFirst = false);

  /// While a tag has some value, a `Member` lies at `Offset`.
  struct Case {
    uint64_t TagOffset, TagBits, Tag, Offset;
    Type *Member;
  };
  bool hasCases() const { return !Cases.empty(); }
  ArrayRef<Case> casesOf(Type *T) const {
    auto Found = Cases.find(T);
    return Found == Cases.end() ? ArrayRef<Case>() : Found->second;
  }
  /// `T` if it has cases. Otherwise the union, if any, that has `T` as a member
  /// and its tag inside that: an access to such a member does not show it.
  Type *holderOfCases(Type *T) const {
    return Cases.contains(T) ? T : TaggedMembers.lookup(T);
  }

private:
  void readAnnotations();
  void readCaseMetadata();
  bool addCase(ArrayRef<Constant *> Operands);
  Type *rebuildUnion(Type *Union);
  Type *rebuildStruct(StructType *Struct);
  Type *typeOfShapedGlobal(GlobalVariable &Variable);
  void appendCases(Slots &Layout, ArrayRef<Case> Listed, bool TagFirst);

  Module &M;
  const DataLayout &DL;
  DenseMap<Type *, SmallVector<Type *, 4>> Members;
  DenseMap<Type *, Type *> Rebuilt;
  /// By the front end's type at first, and then by the rebuilt one.
  DenseMap<Type *, SmallVector<Case, 4>> Cases;
  DenseMap<Type *, Type *> TaggedMembers;
  DenseMap<GlobalVariable *, Type *> GlobalTypes;
  bool HasSmallUnions = false, PassesAsReferences = false;
};

/// Makes the accesses that may move a union's reference use ambiguous words.
void retypeUnionAccesses(Function &F, UnionTypes &Unions);

/// Front ends keep an enum's payload in plain integers. These give ambiguous
/// words to such variables, where other code may put a reference in them.
void retypeUntypedLocals(Function &F);
void retypeUntypedGlobals(Module &M);

/// The types that a module allocates, as their descriptors show them.
struct AllocatedTypes {
  /// The structs that objects are or contain, each with an object's name.
  DenseMap<Type *, std::string> Structs;
  /// Each descriptor's type and name.
  DenseMap<Value *, std::pair<Type *, std::string>> Descriptors;

  void add(Value *Descriptor, Type *T, const std::string &Name);
};

/// Leaves each call to sp_check_cast as a mark beside its object.
void detachCastChecks(Module &M);

/// clang's IR shows one member of a union, and only our plugin for clang tells
/// of the rest. This refuses references in unions where it has told of none.
void checkUnionsAreDescribed(Function &F, UnionTypes &Unions);

/// Refuses a store of a reference into a word that such a type has no slot for.
void checkStoresHaveSlots(Function &F, UnionTypes &Unions,
                          const AllocatedTypes &Allocated);

/// Keeps the references that are stored in a union before its tag is set.
void protectLateTags(Function &F, UnionTypes &Unions);

/// Gives the late phase the exact layout of each local that stays in memory.
void describeExactLocals(Function &F, UnionTypes &Unions);
bool mayBeExact(const AllocaInst &Local);

} // namespace seedpoint

#endif
