// Where the managed words are in a piece of memory.
#ifndef SEEDPOINT_SUPPORT_SLOTS_H
#define SEEDPOINT_SUPPORT_SLOTS_H

#include "support/LLVM.h"

namespace seedpoint {

/// A list of runs, so that its size follows a type's text and not its bytes.
class Slots {
public:
  /// Arrays of arrays multiply runs. No real type comes near this.
  static constexpr size_t MaxRuns = 1 << 16;

  Slots() = default;
  Slots(Type *T, const DataLayout &DL);

  void add(sp_run Run);
  void append(const Slots &Other, uint64_t Offset);
  Slots repeated(uint64_t Count, uint64_t Stride) const;

  /// Adds slots that count only while the tag, of `TagBits` bits from bit
  /// `TagOffset`, has one of `TagCount` values. Only emitted layouts have them.
  void addCase(uint64_t TagOffset, uint64_t TagBits, uint64_t FirstTag,
               uint64_t TagCount, const Slots &Selected);
  bool hasCases() const { return !Cases.empty(); }
  /// The runs, and then each case followed by the runs that it governs.
  std::vector<sp_run> allRuns() const;
  bool operator==(const Slots &Other) const;

  /// Makes the word at `Offset` ambiguous, whatever it was.
  void makeAmbiguous(uint64_t Offset);

  /// The kind of the slot that starts at `Offset`, if one does.
  std::optional<unsigned> kindAt(uint64_t Offset) const;
  ArrayRef<sp_run> runs() const { return Runs; }
  bool empty() const { return Runs.empty() && Cases.empty() && !Problem; }

  /// Why the collector could not trace this memory, or null if it can.
  const char *problem() const { return Problem; }

  /// An sp_layout for `Size` bytes with these slots.
  Constant *emitLayout(Module &M, uint64_t Size) const;
  GlobalVariable *emitLayoutGlobal(Module &M, uint64_t Size) const;

private:
  struct Case {
    sp_run Test;
    std::vector<sp_run> Governed;
  };
  void pushCase(Case New);

  SmallVector<sp_run, 2> Runs;
  std::vector<Case> Cases;
  const char *Problem = nullptr;
};

inline constexpr StringLiteral LayoutCure =
    "keep references 8-byte aligned (not packed), in types of ordinary size";

/// Adds these sp_global to those of the image.
void emitGlobalEntries(Module &M, ArrayRef<Constant *> Entries);

unsigned slotKind(const Type *T);
PointerType *slotType(LLVMContext &Context, unsigned Kind);

/// The type of the variable that starts at `V`. Null if it is plain bytes,
/// which say nothing about what they hold.
Type *declaredType(Value *V);
/// For a global whose own type does not show its slots.
void setDeclaredType(GlobalVariable &Global, Type *T);
Type *typeOfGlobal(const GlobalVariable &Global);

/// What the IR says is at an address: a type, and an offset into it.
struct KnownMemory {
  Slots Layout;
  uint64_t Offset = 0;
  std::optional<unsigned> kindAt(uint64_t At) const {
    return Layout.kindAt(Offset + At);
  }
};

/// Describes the `Size` bytes at `Address`, if a declared type covers them.
/// Plain bytes say nothing about what they hold, and so are never known.
std::optional<KnownMemory> knownMemory(Value *Address, uint64_t Size,
                                       const DataLayout &DL);

/// Whether `Address` lies in a variable whose type has no room for a reference.
bool isReferenceFree(Value *Address);

} // namespace seedpoint

#endif
