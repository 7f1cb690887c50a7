#include "threads/Callees.h"

#include "arch/Processor.h"
#include "base/AddressMap.h"
#include "heap/OutsideWatch.h"
#include "os/Process.h"

#include <dlfcn.h>
#include <initializer_list>
#include <link.h>
#include <seedpoint/abi.h>
#include <string.h>

namespace seedpoint {
namespace {

/// End is zero in a free entry, and is written last.
struct Range {
  uintptr_t Begin, End;
  /// The owner's next range, or the next free entry.
  Range *Next;
};

/// Pages are only ever added, so a reader needs no lock.
struct Page {
  Page *Next;
  Range Ranges[170];
};

struct {
  Page *Pages = nullptr;
  Range *Free = nullptr;
  AddressMap<Range *> ByOwner;
  /// Atomic. Whether the cache may have an entry.
  bool Cached = false;
} Native;

template <class T> T load(const T &From) {
  return __atomic_load_n(&From, __ATOMIC_ACQUIRE);
}

template <class T> void store(T &To, T Value) {
  __atomic_store_n(&To, Value, __ATOMIC_RELEASE);
}

__attribute__((no_sanitize("address", "thread"))) bool
hasMarker(uintptr_t Target) {
  // Foreign code that was made at run time may start a mapping.
  uintptr_t At = Target - SP_MARKER_DISTANCE;
  uint32_t Word = 0;
  if (Target % 4096 >= SP_MARKER_DISTANCE || isReadable(At))
    __builtin_memcpy(&Word, reinterpret_cast<const void *>(At), sizeof Word);
  return Word == SP_MARKER;
}

/// Foreign code may be given references as bytes, and copy them with no
/// barrier. The system's libraries copy a caller's bytes only when that is
/// their job.
bool mayCopyReferences(uintptr_t Target) {
  if (Target == reinterpret_cast<uintptr_t>(&memcpy) ||
      Target == reinterpret_cast<uintptr_t>(&memmove) ||
      Target == reinterpret_cast<uintptr_t>(&mempcpy) ||
      // NOLINTNEXTLINE(bugprone-unsafe-functions): it is not called.
      Target == reinterpret_cast<uintptr_t>(&bcopy))
    return true;
  dl_find_object Image;
  if (_dl_find_object(reinterpret_cast<void *>(Target), &Image) != 0)
    return true;
  const char *Name = basename(Image.dlfo_link_map->l_name);
  for (const char *System :
       {"libc.so", "libm.so", "libstdc++.so", "libc++.so", "libc++abi.so",
        "libgcc_s.so", "libseedpoint.so", "linux-vdso.so"})
    if (strncmp(Name, System, strlen(System)) == 0)
      return false;
  return true;
}

} // namespace

bool isInNativeCode(uintptr_t Target) {
  for (const Page *P = load(Native.Pages); P; P = P->Next)
    for (const Range &R : P->Ranges)
      if (Target < load(R.End) && Target >= load(R.Begin))
        return true;
  return false;
}

bool isCompiledByPlugin(uintptr_t Target) {
  // Under -fsanitize=cfi a function's address is that of a jump to it.
  uintptr_t Jumped = followJump(Target);
  return hasMarker(Target) || (Jumped && hasMarker(Jumped));
}

CalleeKind findCalleeKind(uintptr_t Target) {
  bool IsNative = isInNativeCode(Target);
  bool Managed = IsNative || isCompiledByPlugin(Target);
  if (!Managed && mayCopyReferences(Target))
    WatchedOutside.giveUp();
  store(calleeCacheEntry(Target), IsNative  ? Target + InNativeFile
                                  : Managed ? ~Target
                                            : Target);
  store(Native.Cached, true);
  return Managed ? CalleeKind::Managed : CalleeKind::Foreign;
}

void addNativeCode(uintptr_t Begin, uintptr_t End, const void *Owner) {
  WatchedOutside.giveUp();
  store(HasNativeFiles, true);
  if (!Native.Free) {
    auto *New = static_cast<Page *>(mapTable(sizeof(Page)));
    for (Range &R : New->Ranges)
      R.Next = Native.Free, Native.Free = &R;
    New->Next = Native.Pages;
    store(Native.Pages, New);
  }
  Range &New = *Native.Free;
  Native.Free = New.Next;
  Range *&Owned = Native.ByOwner.insert(reinterpret_cast<uintptr_t>(Owner));
  New.Next = Owned;
  Owned = &New;
  store(New.Begin, Begin);
  store(New.End, End);
}

bool hasNativeCode(const void *Owner) {
  return Native.ByOwner.find(reinterpret_cast<uintptr_t>(Owner));
}

void removeNativeCode(const void *Owner) {
  auto Key = reinterpret_cast<uintptr_t>(Owner);
  Range **Owned = Native.ByOwner.find(Key);
  while (Range *Gone = Owned ? *Owned : nullptr) {
    *Owned = Gone->Next;
    store(Gone->End, uintptr_t(0));
    Gone->Next = Native.Free, Native.Free = Gone;
  }
  Native.ByOwner.erase(Key);
}

void forgetCallees() {
  if (!__atomic_exchange_n(&Native.Cached, false, __ATOMIC_ACQ_REL))
    return;
  for (uintptr_t &Entry : CalleeCache)
    if (load(Entry))
      store(Entry, uintptr_t(0));
}

} // namespace seedpoint
