// Walks the runs of a layout, and evaluates the cases among them.
#ifndef SEEDPOINT_HEAP_RUNS_H
#define SEEDPOINT_HEAP_RUNS_H

#include "base/Bits.h"
#include "heap/Reference.h"

namespace seedpoint {

/// Not a std::span, whose header some of the runtime's flags cannot compile.
struct Runs {
  const sp_run *Items;
  size_t Count;

  size_t size() const { return Count; }
  const sp_run *begin() const { return Items; }
  const sp_run *end() const { return Items + Count; }
  const sp_run &operator[](size_t Index) const { return Items[Index]; }
  Runs subspan(size_t First, size_t Size) const {
    return {Items + First, Size};
  }
};

inline Runs runsOf(const sp_layout &Layout) {
  return {Layout.runs, Layout.run_count};
}

/// Set for good once the program has put a reference in a union whose tag did
/// not select it. From then on every case applies, and its slots are ambiguous.
inline constinit bool TagsAreDistrusted = false;

/// The kind of a run's slots, under the flags of the case that governs it.
inline unsigned kindUnder(unsigned Flags, uint64_t Kind) {
  return Flags && TagsAreDistrusted ? unsigned(SP_SLOT_AMBIGUOUS)
                                    : Kind | Flags;
}

/// The fields of SP_SLOT_CASE_OF.
struct CaseKind {
  uint64_t Bits;

  static bool is(const sp_run &Run) { return (Run.kind & 3) == SP_SLOT_CASE; }
  unsigned tagShift() const { return Bits >> 2 & 63; }
  unsigned tagBits() const { return (Bits >> 8 & 31) + 1; }
  uint32_t tagCount() const { return Bits >> 13 & SP_CASE_MAX_TAGS; }
  size_t governedRuns() const { return Bits >> 21 & SP_CASE_MAX_RUNS; }
  uint32_t firstTag() const { return Bits >> 32; }

  bool selects(uint64_t Word) const {
    uint32_t Tag = Word >> tagShift() & (~uint32_t(0) >> (32 - tagBits()));
    return Tag - firstTag() < tagCount() || TagsAreDistrusted;
  }
};

/// Calls Visit(Run, Governed) for each run that no case in the list governs.
template <class Function>
[[gnu::always_inline]] inline void forEachOuterRun(Runs List,
                                                   Function &&Visit) {
  for (size_t I = 0; I < List.size(); ++I) {
    sp_run Run = List[I];
    size_t Count = CaseKind::is(Run) ? CaseKind{Run.kind}.governedRuns() : 0;
    Visit(Run, List.subspan(I + 1, Count));
    I += Count;
  }
}

template <class Function>
[[gnu::noinline]] void forEachSelectedSlot(uintptr_t Tag, Runs Governed,
                                           Function &Visit);

/// Calls Visit(Slot) for each slot that the runs name now.
template <unsigned Flags = 0, class Function>
[[gnu::always_inline]] inline void forEachRunSlot(uintptr_t Start, Runs List,
                                                  Function &&Visit) {
  forEachOuterRun(
      List, [&](sp_run Run, Runs Governed) __attribute__((always_inline)) {
        uintptr_t At = Start + Run.offset;
        if (!CaseKind::is(Run)) {
          for (size_t I = 0; I < Run.count; ++I, At += Run.stride)
            Visit(Slot(wordAt(At), kindUnder(Flags, Run.kind)));
          return;
        }
        for (size_t I = 0; I < Run.count; ++I, At += Run.stride)
          if (CaseKind{Run.kind}.selects(*wordAt(At)))
            forEachSelectedSlot(At, Governed, Visit);
      });
}

template <class Function>
void forEachSelectedSlot(uintptr_t Tag, Runs Governed, Function &Visit) {
  forEachRunSlot<Slot::Selected>(Tag, Governed, Visit);
}

/// The offsets of the first and the last word that some runs may name.
struct RunBounds {
  intptr_t First = INTPTR_MAX, Last = INTPTR_MIN;
};

inline RunBounds boundsOf(Runs List) {
  RunBounds All;
  forEachOuterRun(List, [&](sp_run Run, Runs Governed) {
    RunBounds Each = CaseKind::is(Run) ? boundsOf(Governed) : RunBounds{0, 0};
    if (!Run.count || Each.First > Each.Last)
      return;
    intptr_t First = intptr_t(Run.offset) + Each.First;
    intptr_t Last =
        intptr_t(Run.offset + (Run.count - 1) * Run.stride) + Each.Last;
    All.First = First < All.First ? First : All.First;
    All.Last = Last > All.Last ? Last : All.Last;
  });
  return All;
}

/// The same walk, of only the slots from address Begin up to End. Its time does
/// not grow with the other slots of a run. EveryCase takes no notice of tags.
template <bool EveryCase = false, class Function>
void forEachRunSlotIn(uintptr_t Start, Runs List, intptr_t Begin, intptr_t End,
                      Function &&Visit, unsigned Flags = 0) {
  forEachOuterRun(List, [&](sp_run Run, Runs Governed) {
    RunBounds Each = CaseKind::is(Run) ? boundsOf(Governed) : RunBounds{0, 0};
    if (Each.First > Each.Last)
      return;
    uintptr_t First = Start + Run.offset;
    uint64_t Stride = greatest(Run.stride, WordBytes), Index = 0;
    if (intptr_t Gap = Begin - (intptr_t(First) + Each.Last); Gap > 0)
      Index = (Gap - 1) / Stride + 1;
    for (uintptr_t At = First + Index * Stride;
         Index < Run.count && intptr_t(At) + Each.First < End;
         ++Index, At += Stride) {
      if (!CaseKind::is(Run))
        Visit(Slot(wordAt(At), kindUnder(Flags, Run.kind)));
      else if (EveryCase || CaseKind{Run.kind}.selects(*wordAt(At)))
        forEachRunSlotIn<EveryCase>(At, Governed, Begin, End, Visit,
                                    Slot::Selected);
    }
  });
}

inline bool hasAmbiguousWords(const sp_layout &Layout) {
  for (const sp_run &Run : runsOf(Layout))
    if (Run.kind == SP_SLOT_AMBIGUOUS)
      return true;
  return false;
}

} // namespace seedpoint

#endif
