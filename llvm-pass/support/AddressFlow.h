// Follows addresses that were taken from managed pointers through a function.
#ifndef SEEDPOINT_SUPPORT_ADDRESSFLOW_H
#define SEEDPOINT_SUPPORT_ADDRESSFLOW_H

#include "support/LLVM.h"

namespace seedpoint {

class AddressFlow {
public:
  /// How much of an address a value may still be. Bits taken from a managed
  /// pointer may be an immediate, so the less they look like an address, the
  /// plainer a use must be before it counts as one.
  enum Level : uint8_t { None, Shifted, Adjusted, Exact };

  /// `Sources` are the instructions that take addresses.
  explicit AddressFlow(ArrayRef<Instruction *> Sources);

  Level level(const Value *V) const { return Levels.lookup(V); }

  /// Whether the user's result is an address because this operand is.
  bool carries(const Use &U) const;

  /// Whether this use reads or writes through the address, or hands it on as a
  /// pointer. Comparing, hashing and printing it are not such uses.
  bool usesAsAddress(const Use &U) const;

  /// Every value that is more than None, sources first.
  ArrayRef<Instruction *> values() const { return Order; }

private:
  Level transfer(const Use &U) const;

  DenseMap<const Value *, Level> Levels;
  SmallVector<Instruction *, 16> Order;
};

/// Whether the user reads or writes memory through this operand.
bool isAccessThrough(const Use &U);

struct StaleUse {
  Instruction *Taken, *Moved, *Used;
};

/// The first use of each address after one of `Points`, unless collection is
/// inhibited there. A point that is not a call stands for a loop's poll.
SmallVector<StaleUse, 1> findStaleUses(Function &F,
                                       ArrayRef<Instruction *> Sources,
                                       ArrayRef<Instruction *> Points);

/// "the object can move during this call to ...", and the like.
std::string describeMove(Instruction *Point);

/// Refuses each such use.
void checkAddresses(Function &F, ArrayRef<Instruction *> Sources,
                    ArrayRef<Instruction *> Points);

/// Makes accesses through a raw pointer use the managed pointer that it came
/// from, where that is a fixed one. They are then safe wherever they move.
void accessThroughReferences(Function &F);

} // namespace seedpoint

#endif
