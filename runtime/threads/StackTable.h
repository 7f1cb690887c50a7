// The stacks that the program has added, and the roots in every stack.
//
// A minor collection reads a suspended stack only if it is listed. A thread
// lists each stack that it leaves. It stays listed while it holds something
// young, or has locals that other code may write and that are not asleep.
//
// A library may keep a fiber's closure in the stack's memory, above its frames,
// as Boost.Context does. No map describes that preface, so any word of it pins
// what it points at. Only the fiber writes there once it has started.
#ifndef SEEDPOINT_THREADS_STACKTABLE_H
#define SEEDPOINT_THREADS_STACKTABLE_H

#include "base/AddressMap.h"
#include "heap/Heap.h"
#include "threads/StackRecord.h"

namespace seedpoint {

/// Callers hold the heap's mutex.
class StackTable {
public:
  constexpr explicit StackTable(Heap &H) : H(H) {}

  StackRecord &add(uintptr_t Low, size_t Size, Ref Owner);
  void remove(StackRecord &Stack);
  /// Frees the record of a stack that was removed while its fiber ran.
  void release(StackRecord &Stack);
  /// Gives up the stacks that a thread which has ended was using.
  void retire(Thread &Gone);

  /// The smallest added stack that holds the address, or null.
  StackRecord *find(uintptr_t Address) const;
  /// Whether any stack was ever added. It needs no lock.
  bool isUsed() const { return __atomic_load_n(&Sizes, __ATOMIC_RELAXED); }

  // The world is stopped for the rest.

  /// Visits the frames of every stack, or leaves to the visitor's list those
  /// that live only with an owner.
  void scan(StackScan Mode, RootVisitor &Visitor);
  void scanSuspended(StackRecord &Stack, StackScan Mode, RootVisitor &Visitor);
  /// Has the next minor collection consider it.
  void list(StackRecord &Stack);
  /// Its owner is dead.
  void orphan(StackRecord &Stack);

  /// Adds the words that calls keep in place. Only a Minor includes the stacks
  /// that live with an owner, since it must know of them before it moves any.
  void listPins(StackScan Mode, Vector<uintptr_t> &Words);
  void listPinsOf(const StackRecord &Stack, const Frame &Top, StackScan Mode,
                  Vector<uintptr_t> &Words) const;

private:
  static constexpr size_t PageRecords = 1024;

  template <class Function>
  void forEachSuspended(StackScan Mode, Function Visit);
  void visitOwnerAndPreface(StackRecord &Stack, StackScan Mode,
                            RootVisitor &Visitor);
  void unindex(StackRecord &Stack);

  Heap &H;
  Vector<StackRecord *> Pages, FreeRecords, Listed;
  size_t Count = 0;
  uint32_t LastNumber = 0;
  /// Stacks of 2^n bytes or more that do not overlap start in different runs of
  /// 2^n bytes. So n and that run are a key, and Sizes has a bit for each n.
  AddressMap<StackRecord *> Index;
  uint64_t Sizes = 0;
};
inline constinit StackTable TheStacks(TheHeap);

} // namespace seedpoint

#endif
