// Finds the raw addresses that a function may pass to its calls. The runtime
// pins a word only if it points into an object, so this may err towards more.
#ifndef SEEDPOINT_SUPPORT_RAWARGUMENTS_H
#define SEEDPOINT_SUPPORT_RAWARGUMENTS_H

#include "support/LLVM.h"

namespace seedpoint {

/// On a function that may return a raw address.
inline constexpr StringLiteral ReturnsAddressAttribute =
    "seedpoint-returns-address";

/// On a cast that sp_borrow has become, and on a function that may return what
/// it gives. Such an address stays valid for as long as it is used.
inline constexpr StringLiteral BorrowsAttribute = "seedpoint-borrows";

inline bool givesBorrowedAddress(const Value *V) {
  auto *Call = dyn_cast<CallBase>(V);
  return Call && Call->hasFnAttr(BorrowsAttribute);
}

/// Whether `I` takes an address, or calls a function that is known to give one.
bool givesAddress(Instruction &I);

/// Unlike AddressFlow, this follows addresses through locals in memory, in any
/// order. So it also serves unoptimised code, and structs such as an iovec.
class RawArguments {
public:
  /// A call for which `Lends` holds may put an address in a local that it is
  /// given.
  RawArguments(Function &F, function_ref<bool(Instruction &)> IsSource,
               function_ref<bool(CallBase &)> Lends = nullptr);

  bool empty() const { return Addresses.empty() && Holders.empty(); }
  bool mayBeAddress(Value *V) const { return Addresses.contains(V); }

  ArrayRef<Value *> addresses() const { return Addresses.getArrayRef(); }
  /// The locals that may hold an address.
  ArrayRef<AllocaInst *> holders() const { return Holders.getArrayRef(); }
  /// Where a holder may be given an address.
  ArrayRef<Instruction *> fillsOf(AllocaInst *Holder) const {
    return Fills.find(Holder)->second;
  }
  /// Whether the function may put an address in memory that is not its own.
  bool fillsOtherMemory() const { return FillsOtherMemory; }

  /// The locals that may hold an address, and that a callee can reach from
  /// `Argument`.
  SmallVector<AllocaInst *, 2> localsReachedFrom(Value *Argument) const;

private:
  using Locals = SmallSetVector<AllocaInst *, 2>;

  Locals localsAt(Value *Pointer, unsigned Depth = 4) const;
  void indexLocals(Function &F);
  bool link(Instruction &Write);
  void follow(Use &U);
  void addHolder(Value *Pointer, Instruction *Fill);
  void addHoldersAmong(CallBase &Call);

  SmallSetVector<Value *, 8> Addresses;
  SmallSetVector<AllocaInst *, 4> Holders;
  DenseMap<AllocaInst *, SmallVector<Instruction *, 2>> Fills;
  bool FillsOtherMemory = false;
  /// The loads and copies from each local.
  DenseMap<AllocaInst *, SmallVector<Instruction *, 2>> Readers;
  /// The locals whose addresses each one holds.
  DenseMap<AllocaInst *, Locals> Links;
};

} // namespace seedpoint

#endif
