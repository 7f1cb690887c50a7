#include "threads/Cleanups.h"

#include "base/Print.h"
#include "threads/Switches.h"

#include <stdint.h>
#include <unwind.h>

extern "C" {
#pragma GCC visibility push(default)
void _pthread_cleanup_push(_pthread_cleanup_buffer *, void (*)(void *), void *);
void _pthread_cleanup_pop(_pthread_cleanup_buffer *, int Execute);
#pragma GCC visibility pop
}

namespace seedpoint {
namespace {

_pthread_cleanup_buffer **threadWords() {
  return reinterpret_cast<_pthread_cleanup_buffer **>(pthread_self());
}

/// The head is the word of glibc's own record that a push changes.
size_t findHead() {
  constexpr size_t WordsInAnyRecord = 192;
  _pthread_cleanup_buffer Probe;
  _pthread_cleanup_push(&Probe, [](void *) {}, nullptr);
  size_t Index = 0;
  while (Index < WordsInAnyRecord && threadWords()[Index] != &Probe)
    ++Index;
  _pthread_cleanup_pop(&Probe, 0);
  SP_CHECK(Index < WordsInAnyRecord && threadWords()[Index] == Probe.__prev,
           "this C library does not keep its list of cleanups as glibc does");
  return Index;
}

size_t HeadIndex = 0;

} // namespace

_pthread_cleanup_buffer *&cleanupList() {
  if (!HeadIndex) [[unlikely]]
    HeadIndex = findHead();
  return threadWords()[HeadIndex];
}

/// The personality routine of every frame that holds one of our cleanups. The
/// unwinder passes frames newest first, so the newest cleanup is this frame's.
extern "C" [[gnu::used]] _Unwind_Reason_Code
seedpointUnwindTransition(int, _Unwind_Action Actions, uint64_t,
                          _Unwind_Exception *, _Unwind_Context *) {
  if (Actions & _UA_CLEANUP_PHASE &&
      !unwindSwitch(Actions & _UA_FORCE_UNWIND)) {
    _pthread_cleanup_buffer &Newest = *cleanupList();
    Newest.__routine(Newest.__arg);
    popCleanup(Newest);
  }
  return _URC_CONTINUE_UNWIND;
}

} // namespace seedpoint
