#include "Native.h"

#include <gtest/gtest.h>
#include <thread>

using namespace heaptest;

namespace {

void expectStop(void (*Misuse)(), const char *Message) {
  EXPECT_DEATH(Misuse(), std::string("\\[seedpoint\\] error: .*") + Message);
}

TEST(MisuseDeathTest, Pins) {
  expectStop([] { sp_unpin(newPair(0)); }, "sp_unpin of a 'Pair' that is not");
  expectStop(
      [] {
        Pair *Stale = newPair(0);
        sp_collect(SP_MINOR);
        sp_pin(Stale);
      },
      "sp_pin of a stale pointer");
}

TEST(MisuseDeathTest, HandleFreedTwiceEvenAfterItsSlotIsReused) {
  expectStop(
      [] {
        sp_handle First = sp_handle_new(newPair(0));
        sp_handle_free(First);
        sp_handle_new(newPair(0));
        sp_handle_free(First);
      },
      "sp_handle_free of a handle that was already freed");
}

TEST(MisuseDeathTest, InhibitRegions) {
  expectStop(
      [] {
        sp_inhibit_begin();
        sp_collect(SP_MINOR);
      },
      "sp_collect inside an inhibit region");
  expectStop(sp_inhibit_end, "sp_inhibit_end without sp_inhibit_begin");
}

TEST(MisuseDeathTest, BadArguments) {
  expectStop([] { sp_collect(7); }, "must be SP_MINOR or SP_FULL");
  expectStop([] { sp_root_remove(&errno); }, "not registered");
  expectStop([] { sp_weak_get(newPair(0)); }, "no weak reference");
  expectStop([] { sp_tagging(0xff, 0); }, "low 3 and top 16 bits");
  expectStop([] { sp_alloc(&RefsType, SIZE_MAX); }, "'Refs' .* overflows");
}

TEST(MisuseDeathTest, BadDescriptors) {
  static sp_type Bad;
  auto Make = [] { sp_type_new(&Bad); };
  Bad = type("Bad", fixed(8, 0b10));
  expectStop(Make, "'Bad': a slot lies past its size");
  static sp_run Runs[] = {{8, 1, 8, SP_SLOT_CASE_OF(0, 8, 1, 1, 1)},
                          {uint64_t(-16), 1, 8, SP_SLOT_REF}};
  Bad = type("Bad", {16, 0, 0, Runs, 1});
  expectStop(Make, "a case governs more runs than follow it");
  Bad = type("Bad", {16, 0, 0, Runs, 2});
  expectStop(Make, "a run ends past its size");
  Bad = type("Bad", fixed(8), {}, 24);
  expectStop(Make, "alignment");
  Bad = type("Bad", fixed(4), fixed(8, 1));
  expectStop(Make, "not aligned");
  static constexpr sp_run Run = {0, 3, 8, SP_SLOT_REF};
  Bad = type("Bad", {16, 0, 0, &Run, 1});
  expectStop(Make, "a run ends past its size");
  Bad.abi = 99;
  expectStop([] { sp_alloc(&Bad, 0); }, "ABI version 99");
}

TEST(MisuseDeathTest, AllocationWhereTheHeapIsOffLimits) {
  expectStop([] { std::thread(newPair, 0).join(); }, "not attached");
  expectStop(
      [] { sp_blocking([](void *) -> void * { return newPair(0); }, nullptr); },
      "allocation inside a blocking call");
  expectStop(
      [] {
        sp_scanner_add([](sp_tracer *, void *) { newPair(0); }, nullptr);
        sp_collect(SP_MINOR);
      },
      "allocation inside the collector");
  expectStop(
      [] {
        sp_scanner_add([](sp_tracer *, void *) { sp_handle_new(nullptr); },
                       nullptr);
        sp_collect(SP_MINOR);
      },
      "sp_handle_new inside the collector");
}

} // namespace
