#include "unwind/UnwindTables.h"

#include "unwind/CodeRanges.h"
#include "unwind/UnwindCache.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>

// Weak, because loading libgcc_s would cost more than the rest of start-up. A
// process that has called __register_frame has it already.
extern "C" __attribute__((weak, visibility("default"))) const void *
_Unwind_Find_FDE(void *Address, void *Bases);

namespace seedpoint {
namespace {

constinit CodeRanges Retained;
pthread_rwlock_t RetainedLock = PTHREAD_RWLOCK_INITIALIZER;

/// Signals wait, so that a handler never reads behind its own thread's back.
class WriteAccess {
public:
  WriteAccess() {
    sigset_t All;
    sigfillset(&All);
    pthread_sigmask(SIG_SETMASK, &All, &Before);
    pthread_rwlock_wrlock(&RetainedLock);
  }
  WriteAccess(const WriteAccess &) = delete;
  WriteAccess &operator=(const WriteAccess &) = delete;
  ~WriteAccess() {
    pthread_rwlock_unlock(&RetainedLock);
    pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  }

private:
  sigset_t Before;
};

bool findRetained(uintptr_t Address, const uint8_t *&FDE) {
  pthread_rwlock_rdlock(&RetainedLock);
  const RetainedCode *Found = Retained.find(Address);
  FDE = Found ? Found->FDE : nullptr;
  pthread_rwlock_unlock(&RetainedLock);
  return Found;
}

bool findObject(uintptr_t Address, dl_find_object &Object) {
  return _dl_find_object(reinterpret_cast<void *>(Address), &Object) == 0;
}

const link_map *findMap(uintptr_t Address) {
  dl_find_object Object;
  return findObject(Address, Object) ? Object.dlfo_link_map : nullptr;
}

/// dlopen appends to the list of images, so whatever precedes the dynamic
/// loader in it was there at start-up, and its links never change.
bool isPermanent(const link_map *Map) {
  KeepErrno Keep;
  const link_map *Next = findMap(getauxval(AT_ENTRY));
  if (Map == Next || Map == findMap(reinterpret_cast<uintptr_t>(&Retained)))
    return true;
  const link_map *Loader = findMap(getauxval(AT_BASE));
  while (Loader && Next && Next != Map && Next != Loader)
    Next = Next->l_next;
  return Next == Map;
}

bool readIfContains(const void *FDE, uintptr_t Address, UnwindEntry &Entry) {
  return FDE && readUnwindEntry(static_cast<const uint8_t *>(FDE), Entry) &&
         Entry.contains(Address);
}

bool askSystemUnwinder(uintptr_t Address, UnwindEntry &Entry) {
  KeepErrno Keep;
  void *Bases[3];
  return _Unwind_Find_FDE &&
         readIfContains(
             _Unwind_Find_FDE(reinterpret_cast<void *>(Address), Bases),
             Address, Entry);
}

} // namespace

bool findLoadedImage(uintptr_t Address, LoadedImage &Image) {
  dl_find_object Object;
  if (!findObject(Address, Object))
    return false;
  Image = {Object.dlfo_link_map,
           reinterpret_cast<uintptr_t>(Object.dlfo_map_start),
           reinterpret_cast<uintptr_t>(Object.dlfo_map_end),
           Object.dlfo_link_map->l_addr,
           Object.dlfo_link_map->l_name,
           isPermanent(Object.dlfo_link_map)};
  return true;
}

Lifetime findUnwindEntry(uintptr_t Address, UnwindEntry &Entry) {
  dl_find_object Object;
  bool InImage = findObject(Address, Object);
  bool Found = InImage && Object.dlfo_eh_frame &&
               readIfContains(searchUnwindHeader(Object.dlfo_eh_frame, Address),
                              Address, Entry);
  // gcc links a static program with no index; it registers its frames instead.
  bool Permanent = InImage && isPermanent(Object.dlfo_link_map);
  if (Permanent && (Found || askSystemUnwinder(Address, Entry)))
    return Lifetime::Stable;

  const uint8_t *FDE;
  bool Promised = findRetained(Address, FDE);
  if (!Found && !readIfContains(FDE, Address, Entry) &&
      !askSystemUnwinder(Address, Entry))
    return Lifetime::NotFound;
  return Promised ? Lifetime::Stable : Lifetime::Transient;
}

void retainCode(const RetainedCode *Ranges, size_t Count) {
  if (!Count)
    return;
  WriteAccess Access;
  for (size_t I = 0; I < Count; ++I)
    Retained.add(Ranges[I]);
}

void releaseCode(const void *Owner) {
  WriteAccess Access;
  RetainedCode Gone = Retained.removeOwner(Owner);
  if (Gone.Begin < Gone.End)
    TheUnwindCache.forget(Gone.Begin, Gone.End);
}

} // namespace seedpoint
