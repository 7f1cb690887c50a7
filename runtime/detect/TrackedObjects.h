// The objects of a runtime's own collector, and what became of those that are
// gone.
//
// A stale access is caught in one of two ways. If the memory is closed, the
// access itself faults. If not, it is filled with poison: a pointer to nowhere
// whose address is the number of the object's death. Following that faults, and
// still says which object it was read from.
#ifndef SEEDPOINT_DETECT_TRACKEDOBJECTS_H
#define SEEDPOINT_DETECT_TRACKEDOBJECTS_H

#include "base/RecentLog.h"
#include "detect/GuardedBlocks.h"
#include "detect/History.h"
#include "run/Run.h"

namespace seedpoint::detect {

/// For one thread at a time. Caller is always the program's frame.
class TrackedObjects final : public run::Collector {
public:
  bool isOpen() const { return Open; }
  /// Thorough remembers far more, and never stops guarding to save time.
  void open(bool Guard, bool Thorough);

  void allocated(uintptr_t Object, size_t Bytes, const char *Type,
                 const Frame &Caller);
  void moved(uintptr_t From, uintptr_t To, const Frame &Caller);
  void freed(uintptr_t Begin, size_t Bytes, const Frame &Caller);
  void *reallocate(void *Block, size_t Bytes, const Frame &Caller);

  run::Diagnosis diagnose(const Trap &Signal) override;

private:
  struct Object {
    size_t Bytes;
    const char *Type;
    uint32_t AllocatedAt; ///< In Stacks.
    /// Whether it came from reallocate, which alone can change its size.
    bool IsBlock;
    /// Set once it is gone from here, until its memory is emptied or reused.
    uintptr_t Poison;
  };

  struct Death {
    uintptr_t Address;
    Object Was;
    bool Moved;
    uint32_t At; ///< In Stacks.
    /// What is None outside a scheduled collection.
    protocol::Entry During;
  };

  uint32_t stackOf(const Frame &Caller);
  /// Returns the poison that names it.
  uintptr_t logDeath(uintptr_t Address, const Object &Was, bool Moved,
                     const Frame &Caller);
  void releaseBlock(uintptr_t Block, const Object &Was, uintptr_t Poison);
  [[noreturn]] void reportFreedTwice(uintptr_t Block, const Frame &Caller);

  /// False if no live block lies within a page of the fault.
  bool diagnoseOverrun(const Trap &Signal) const;

  const Death *deathAt(uintptr_t Address) const;
  const Death *deathNamedBy(uintptr_t Poison) const;
  template <class Function>
  void recall(const Death *Known, Function Report) const;

  bool Open = false, Thorough = false;
  AddressMap<Object> Objects;
  RecentLog<Death> Deaths;
  uint64_t DeathCount = 0;
  StackTable Stacks;

  GuardedBlocks Guarded;
  uint64_t NewGuardsLeft = 0, ResizedGuardsLeft = 0;
  /// Freed blocks from malloc, oldest first from QuarantineStart. They are kept
  /// from reuse for a while, so that their poison lasts.
  Vector<uintptr_t> Quarantine;
  size_t QuarantineStart = 0, QuarantineBytes = 0;
};

} // namespace seedpoint::detect

#endif
