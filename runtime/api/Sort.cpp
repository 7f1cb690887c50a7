// qsort, for instrumented code. The C library's keeps elements in a buffer that
// no collection scans, and a comparator may collect. So it sorts their
// addresses, and the elements move afterwards, with no safepoint between.
#include "base/Export.h"
#include "base/Print.h"
#include "collect/Collector.h"
#include "heap/Object.h"

#include <stdlib.h>
#include <string.h>

using namespace seedpoint;

extern "C" void sp_barrier_range(void *Start, size_t Bytes);

namespace {

using Comparator = int (*)(const void *, const void *);
using ComparatorWithData = int (*)(const void *, const void *, void *);

void swapElements(char *Left, char *Right, size_t Size) {
  for (size_t At = 0; At < Size; At += WordBytes) {
    char Word[WordBytes];
    memcpy(Word, Left + At, WordBytes);
    memcpy(Left + At, Right + At, WordBytes);
    memcpy(Right + At, Word, WordBytes);
  }
}

/// A comparator may have no safepoint, so a long sort needs one of its own.
template <class Function>
void sortBytes(void *Array, size_t Count, size_t Size, Function Compare) {
  qsort_r(
      Array, Count, Size,
      [](const void *Left, const void *Right, void *Own) {
        if (isAskedToStop() && ThisThread->mayCollect()) {
          Frame Here;
          captureFrame(Here);
          answerSafepoint(*ThisThread, Kind::None, Here);
        }
        return (*static_cast<Function *>(Own))(Left, Right);
      },
      &Compare);
}

/// Compare takes the addresses of two elements.
template <class Function>
void sortByAddress(void *Array, size_t Count, size_t Size, Function Compare) {
  char *Base = static_cast<char *>(Array), *Few[64];
  auto **Order = Count <= sizeof Few / sizeof *Few
                     ? Few
                     : static_cast<char **>(malloc(Count * sizeof(char *)));
  SP_CHECK(Order, "out of memory in qsort, for %zu elements", Count);
  for (size_t I = 0; I < Count; ++I)
    Order[I] = Base + I * Size;
  sortBytes(static_cast<void *>(Order), Count, sizeof *Order,
            [&](const void *Left, const void *Right) {
              return Compare(*static_cast<char *const *>(Left),
                             *static_cast<char *const *>(Right));
            });

  // Each cycle of the permutation carries its first element to its last place.
  for (size_t First = 0; First < Count; ++First) {
    size_t I = First;
    while (Order[I] && Order[I] != Base + First * Size) {
      char *Source = Order[I];
      Order[I] = nullptr;
      swapElements(Base + I * Size, Source, Size);
      I = (Source - Base) / Size;
    }
    Order[I] = nullptr;
  }
  if (Order != Few)
    free(static_cast<void *>(Order));
  if (Count)
    sp_barrier_range(Base, Count * Size);
}

bool mayHoldSlots(size_t Size) { return Size && Size % WordBytes == 0; }

} // namespace

SP_EXPORT void sp_qsort(void *Array, size_t Count, size_t Size,
                        Comparator Compare) {
  if (!mayHoldSlots(Size))
    return sortBytes(Array, Count, Size, Compare);
  sortByAddress(Array, Count, Size, Compare);
}

SP_EXPORT void sp_qsort_r(void *Array, size_t Count, size_t Size,
                          ComparatorWithData Compare, void *Data) {
  auto Bound = [=](const void *Left, const void *Right) {
    return Compare(Left, Right, Data);
  };
  if (!mayHoldSlots(Size))
    return sortBytes(Array, Count, Size, Bound);
  sortByAddress(Array, Count, Size, Bound);
}
