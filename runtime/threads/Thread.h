// The threads that use the heap, and the handshake that stops them.
#ifndef SEEDPOINT_THREADS_THREAD_H
#define SEEDPOINT_THREADS_THREAD_H

#include "heap/AllocationBuffer.h"
#include "heap/RememberedSet.h"
#include "roots/GlobalRoots.h"
#include "roots/StackRoots.h"

#include <sys/types.h>

extern "C" {
[[gnu::visibility("default")]] extern __thread sp_mutator sp_mutator_v1;
extern __thread seedpoint::SlotBuffer SeedpointSlotBuffer;
}

namespace seedpoint {

/// The bits of sp_mutator::poll.
inline constexpr uint64_t PollToCount = 1, PollToStop = 2;

/// The owner may touch these fields while it runs, and the collector while the
/// owner is stopped.
struct MutatorThread {
  AllocationBuffer Buffer;
  SlotBuffer *Slots = nullptr;

  /// Any of these makes a safepoint do nothing. They are depths, since regions
  /// nest. Busy covers the runtime itself, whose callbacks may poll.
  uint32_t Inhibited = 0, Blocked = 0, Busy = 0;
  uint32_t Attachments = 0;

  /// Atomic. While it is set, the thread touches no unpinned object, and Top is
  /// its innermost frame, or has a PC of zero if it has none that matter.
  bool Stopped = true;
  Frame Top = {};
  StackRoots Stack;
  ThreadLocalRoots Locals;
  /// The arguments of the runtime function that it is in.
  uintptr_t Arguments[2] = {};

  uint32_t Number = 0;
  pid_t SystemId = 0;
  /// When finalizers run depends on the schedule, so they count apart.
  uint64_t HashesMade = 0, HashesInFinalizers = 0;
  bool Finalizing = false;
  MutatorThread *Next = nullptr;
  uintptr_t SlotStorage[SlotBuffer::Capacity];

  bool mayCollect() const { return !(Inhibited | Blocked | Busy); }
};

/// Null unless attached.
inline constinit thread_local MutatorThread *
    ThisThread __asm__("SeedpointThisThread") = nullptr;

/// In the order attached. The list is fixed while the world is stopped.
inline MutatorThread *FirstThread = nullptr;

template <class Function> void forEachThread(Function Visit) {
  for (MutatorThread *T = FirstThread; T; T = T->Next)
    Visit(*T);
}

/// Attachments counts nested calls. A thread that exits is detached anyway.
void attachThread(uint32_t Number, bool Counting);
void detachThread();

/// Stops the program if the collector has called back into it. Such a call
/// would wait for ever for HeapLock.
void checkOutsideCollector(const char *Function);

/// The calling thread, or a stop that names the function that needed it.
MutatorThread &runningThread(const char *Function);

/// Sends all of a thread's safepoints to their slow paths.
void startCounting(MutatorThread &Self);

} // namespace seedpoint

#endif
