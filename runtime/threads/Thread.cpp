#include "threads/Thread.h"

#include "threads/Handshake.h"

#include <limits.h>
#include <new>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" {
[[gnu::visibility("default")]] extern const uint8_t sp_detached_state =
    SP_BLOCK_OLD | SP_BLOCK_YOUNG;
__thread sp_mutator sp_mutator_v1 = {0, 0, 0, &sp_detached_state, 0};
__thread seedpoint::SlotBuffer SeedpointSlotBuffer;
}

namespace seedpoint {
namespace {

pthread_key_t ExitKey;
pthread_once_t HooksInstalled = PTHREAD_ONCE_INIT;

void emptyBuffers(MutatorThread &T) {
  T.Buffer.seal();
  flushSlotBuffer(*T.Slots);
}

/// Other keys' destructors may still use the heap, so this one keeps asking for
/// another round. The last is left to sanitizers, which end the thread there.
void onThreadExit(void *Value) {
  if (uintptr_t Round = addressOf(Value);
      Round < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    if (ThisThread && ThisThread->Blocked && !ThisThread->Inhibited)
      resumeThread(*ThisThread); // It was cancelled in a blocking call.
    if (ThisThread)
      ThisThread->Blocked = ThisThread->Inhibited = 0;
    pthread_setspecific(ExitKey, wordAt(Round + 1));
  } else if (ThisThread) {
    ThisThread->Attachments = 1;
    detachThread();
  }
}

void afterForkInChild() {
  forEachThread([](MutatorThread &T) {
    if (&T != ThisThread)
      emptyBuffers(T);
  });
  FirstThread = ThisThread;
  if (ThisThread) {
    ThisThread->Next = nullptr;
    ThisThread->SystemId = pid_t(syscall(SYS_gettid));
  }
  resetHandshake();
  pthread_mutex_unlock(&HeapLock);
}

void installHooks() {
  SP_CHECK(pthread_key_create(&ExitKey, onThreadExit) == 0,
           "the process has no thread-specific key left for the collector");
  pthread_atfork([] { pthread_mutex_lock(&HeapLock); },
                 [] { pthread_mutex_unlock(&HeapLock); }, afterForkInChild);
}

} // namespace

void attachThread(uint32_t Number, bool Counting) {
  KeepErrno Kept;
  pthread_once(&HooksInstalled, installHooks);
  auto &Self = *new (mapTable(sizeof(MutatorThread))) MutatorThread;
  Self.Attachments = 1;
  Self.Number = Number;
  Self.SystemId = pid_t(syscall(SYS_gettid));
  Self.Buffer = {&sp_mutator_v1, 0, Counting};
  Self.Slots = &SeedpointSlotBuffer;
  *Self.Slots = {Self.SlotStorage, Self.SlotStorage + SlotBuffer::Capacity};
  Self.Stack.attach();
  sp_mutator_v1 = {0, 0, 0, Space.States, Space.StateMask};
  enlistThread(Self);
  resumeThread(Self);
  ThisThread = &Self;
  pthread_setspecific(ExitKey, wordAt(1));
}

void detachThread() {
  MutatorThread &Self = runningThread("sp_thread_detach");
  if (--Self.Attachments)
    return;
  SP_CHECK(!Self.Inhibited, "sp_thread_detach inside an inhibit region");
  ThisThread = nullptr;
  {
    Lock Held(HeapLock);
    emptyBuffers(Self);
  }
  // The thread is running, so no collection can be reading its state.
  delistThread(Self);
  sp_mutator_v1 = {0, 0, 0, &sp_detached_state, 0};
  SeedpointSlotBuffer = {};
  Self.Stack.detach();
  Self.Locals.detach();
  unmapPages(&Self, sizeof Self);
}

void checkOutsideCollector(const char *Function) {
  SP_CHECK(!ThisThread || !ThisThread->Busy,
           "%s inside the collector: a trace callback, a scanner or a signal "
           "handler must not call it",
           Function);
}

MutatorThread &runningThread(const char *Function) {
  SP_CHECK(ThisThread,
           "%s on a thread that is not attached: call sp_thread_attach first",
           Function);
  SP_CHECK(!ThisThread->Blocked,
           "%s inside a blocking call, where the heap must not be touched",
           Function);
  checkOutsideCollector(Function);
  return *ThisThread;
}

void startCounting(MutatorThread &Self) {
  Self.Buffer.Counting = true;
  Self.Buffer.publish();
  __atomic_fetch_or(&sp_mutator_v1.poll, PollToCount, __ATOMIC_RELAXED);
}

} // namespace seedpoint
