#include "Native.h"

#include "heap/Heap.h"

#include <cerrno>
#include <cstring>
#include <gtest/gtest.h>
#include <set>
#include <vector>

using namespace heaptest;

namespace {

Handle<Pair> newList(uint64_t Length) {
  Handle<Pair> List;
  for (uint64_t I = 1; I <= Length; ++I) {
    Pair *Made = newPair(I);
    Made->Left = List.get();
    List.reset(Made);
  }
  return List;
}

uint64_t sum(const Pair *List) {
  uint64_t Total = 0;
  for (; List; List = List->Left)
    Total += List->Value;
  return Total;
}

/// Whatever a collection must do, both kinds must do to young objects.
class EitherKind : public testing::TestWithParam<int> {
protected:
  void SetUp() override { sp_collect(SP_FULL); }
  static void collect() { sp_collect(GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(, EitherKind, testing::Values(SP_MINOR, SP_FULL));

TEST_P(EitherKind, PinnedObjectStaysWhileItsNeighboursMove) {
  Handle<Pair> Before(newPair(1));
  seedpoint::Pin<Pair> Pinned(newPair(2));
  Handle<Pair> After(newPair(3)), Same(Pinned.get());
  Pair *Was[] = {Before.get(), After.get()};
  collect();
  EXPECT_EQ(Same.get(), Pinned.get());
  EXPECT_NE(Before.get(), Was[0]);
  EXPECT_NE(After.get(), Was[1]);
  EXPECT_EQ(Before->Value * 100 + Pinned->Value * 10 + After->Value, 123U);
}

TEST_P(EitherKind, EphemeronChainFollowsItsFirstKey) {
  // Each value is the next key. Half are listed in one order and half in the
  // other, so a collector that rescanned its list would take minutes.
  constexpr size_t Length = 100000;
  Handle<void *> Table(static_cast<void **>(sp_alloc(&RefsType, Length)));
  Handle<Pair> First;
  {
    seedpoint::Inhibit NothingMoves;
    Pair *Key = newPair(0);
    First.reset(Key);
    for (size_t I = 0; I < Length; ++I) {
      Pair *Value = newPair(I + 1);
      Table.get()[I < Length / 2 ? Length / 2 - 1 - I : I] =
          sp_ephemeron_new(Key, Value);
      Key = Value;
    }
    sp_remember(static_cast<void *>(Table.get()));
  }
  collect();
  auto *Last = static_cast<Pair *>(sp_ephemeron_value(Table.get()[Length - 1]));
  ASSERT_TRUE(Last);
  EXPECT_EQ(Last->Value, Length);
  First.reset();
  collect();
  EXPECT_FALSE(sp_ephemeron_value(Table.get()[Length - 1]));
}

Handle<Pair> *Revived;
void revive(sp_ref Object) { Revived->reset(static_cast<Pair *>(Object)); }

TEST_P(EitherKind, FinalizerRunsOnceAndMayRevive) {
  Handle<Pair> Saved, Doomed = newList(3);
  Revived = &Saved;
  Handle<> Weak(sp_weak_new(Doomed.get()));
  Pair *Property = newPair(9);
  Handle<> Ephemeron(sp_ephemeron_new(Doomed.get(), Property));
  sp_finalize(Doomed.get(), revive);
  Doomed.reset();
  collect();
  collect();
  EXPECT_FALSE(sp_weak_get(Weak.get()));
  EXPECT_FALSE(Saved);
  EXPECT_EQ(sp_run_finalizers(), 1U);
  sp_collect(SP_FULL);
  EXPECT_EQ(sum(Saved.get()), 6U);
  EXPECT_EQ(sum(static_cast<Pair *>(sp_ephemeron_value(Ephemeron.get()))), 9U);
  Saved.reset();
  sp_collect(SP_FULL);
  EXPECT_EQ(sp_run_finalizers(), 0U);
  EXPECT_FALSE(sp_ephemeron_value(Ephemeron.get()));
}

TEST_P(EitherKind, WeakReferenceInsideItsDeadTargetIsCleared) {
  Handle<Pair> Saved, Doomed(newPair(1));
  Revived = &Saved;
  void *Weak = sp_weak_new(Doomed.get());
  Doomed->Right = static_cast<Pair *>(Weak);
  sp_finalize(Doomed.get(), revive);
  Doomed.reset();
  collect();
  ASSERT_EQ(sp_run_finalizers(), 1U);
  EXPECT_FALSE(sp_weak_get(Saved->Right));
}

TEST_P(EitherKind, WeakReferenceInsideADeadObjectFollowsItsLiveTarget) {
  Handle<Pair> Saved, Doomed(newPair(1)), Target(newPair(2));
  Revived = &Saved;
  void *Weak = sp_weak_new(Target.get());
  Doomed->Right = static_cast<Pair *>(Weak);
  sp_finalize(Doomed.get(), revive);
  Doomed.reset();
  const Pair *Before = Target.get();
  collect();
  EXPECT_NE(Target.get(), Before);
  EXPECT_TRUE(seedpoint::TheHeap.isMarking() ||
              seedpoint::TheHeap.Grey.empty());
  ASSERT_EQ(sp_run_finalizers(), 1U);
  EXPECT_EQ(sp_weak_get(Saved->Right), Target.get());
}

TEST_P(EitherKind, LiveOrCancelledObjectIsNotFinalized) {
  Handle<Pair> Live(newPair(1));
  sp_finalize(Live.get(), revive);
  Pair *Cancelled = newPair(2);
  sp_finalize(Cancelled, revive);
  sp_finalize(Cancelled, nullptr);
  collect();
  EXPECT_EQ(sp_run_finalizers(), 0U);
  sp_finalize(Live.get(), nullptr);
  Live.reset();
  sp_collect(SP_FULL);
  EXPECT_EQ(sp_run_finalizers(), 0U);
}

TEST_P(EitherKind, ScannerMayReportThroughOneLocal) {
  using Stack = std::vector<uintptr_t>;
  sp_scanner Scan = [](sp_tracer *Tracer, void *Context) {
    for (uintptr_t &Hidden : *static_cast<Stack *>(Context)) {
      uintptr_t Plain = ~Hidden;
      sp_trace_ref(Tracer, &Plain);
      Hidden = ~Plain;
    }
  };
  Stack Hidden;
  sp_scanner_add(Scan, &Hidden);
  for (uint64_t I = 0; I < 5000; ++I)
    Hidden.push_back(~bits(newPair(I)));
  Stack Before = Hidden;
  collect();
  sp_scanner_remove(Scan, &Hidden);
  for (uint64_t I = 0; I < Hidden.size(); ++I) {
    ASSERT_NE(Hidden[I], Before[I]);
    ASSERT_EQ(reinterpret_cast<Pair *>(~Hidden[I])->Value, I);
  }
}

TEST_P(EitherKind, TraceCallbackMayReportSlotsOutsideTheHeap) {
  static constexpr sp_type Owner =
      type("Owner", fixed(8), {}, 8, [](void *Object, size_t, sp_tracer *T) {
        sp_trace_ref(T, *static_cast<void **>(Object));
      });
  Pair *Outside = nullptr;
  Handle<Pair **> Holder(static_cast<Pair ***>(sp_alloc(&Owner, 0)));
  *Holder.get() = &Outside;
  sp_collect(SP_FULL);
  Outside = newPair(4);
  sp_remember(static_cast<void *>(Holder.get()));
  for (int I = 0; I < 2; ++I) {
    Pair *Was = Outside;
    collect();
    EXPECT_NE(Outside, Was);
    EXPECT_EQ(Outside->Value, 4U);
  }
}

TEST_P(EitherKind, RootPastTheEndKeepsItsOwnObject) {
  // The sizes include none, a block's last word, and whole blocks.
  for (size_t Size : {0, 8, 32720, 32728, 32752, 65520}) {
    Handle<char> Start(static_cast<char *>(sp_alloc(&BytesType, Size)));
    std::memset(Start.get(), 7, Size);
    Handle<char> End(Start.get() + Size);
    Start.reset();
    newPair(0);
    collect();
    EXPECT_EQ(sp_length(End.get() - Size), Size);
    EXPECT_TRUE(!Size || End.get()[-1] == 7);
  }
}

TEST_P(EitherKind, KeepsErrno) {
  errno = EDOM;
  sp_alloc(&BytesType, 1 << 22);
  collect();
  EXPECT_EQ(errno, EDOM);
}

TEST(Heap, HashesDifferAndSurviveMoves) {
  std::set<uint64_t> Hashes;
  Handle<Pair> List = newList(1000);
  for (Pair *P = List.get(); P; P = P->Left)
    Hashes.insert(P->Value = sp_hash(P));
  EXPECT_EQ(Hashes.size(), 1000U);
  sp_collect(SP_FULL);
  for (Pair *P = List.get(); P; P = P->Left)
    ASSERT_EQ(sp_hash(P), P->Value);
}

TEST(Heap, DescriptorIsCopied) {
  char Name[] = "Made";
  sp_run Run = {8, 1, 8, SP_SLOT_REF};
  sp_type Description = type(Name, {16, 0, 0, &Run, 1});
  const sp_type *Type = sp_type_new(&Description);
  Name[0] = '\0';
  Run = {};
  Handle<Pair> Made(static_cast<Pair *>(sp_alloc(Type, 0)));
  Pair *Child = newPair(6);
  Made->Right = Child;
  sp_remember(Made.get());
  sp_collect(SP_FULL);
  EXPECT_NE(Made->Right, Child);
  EXPECT_EQ(Made->Right->Value, 6U);
  EXPECT_STREQ(sp_type_of(Made.get())->name, "Made");
}

TEST(Heap, InhibitRegionGrowsTheHeapInstead) {
  sp_stats Before = stats();
  {
    seedpoint::Inhibit Outer;
    sp_inhibit_begin();
    sp_inhibit_end();
    for (int I = 0; I < 40000; ++I)
      sp_alloc(&BytesType, 1008);
    EXPECT_EQ(stats().pause_total_ns, Before.pause_total_ns);
    EXPECT_EQ(stats().bytes_allocated - Before.bytes_allocated, 40000U * 1024);
  }
  newPair(0);
  EXPECT_GT(stats().pause_total_ns, Before.pause_total_ns);
}

TEST(Heap, RepeatedStoreIsRememberedOnce) {
  Handle<Pair> Holder(newPair(0));
  sp_collect(SP_FULL);
  Pair *Young = newPair(8);
  Holder->Left = Young;
  for (int I = 0; I < 100000; ++I)
    sp_barrier_range(static_cast<void *>(&Holder->Left), 8);
  EXPECT_EQ(seedpoint::TheHeap.Remembered.blockCount(), 1U);
  sp_collect(SP_MINOR);
  EXPECT_NE(Holder->Left, Young);
  EXPECT_EQ(Holder->Left->Value, 8U);
}

TEST(Heap, SurvivorsArePromotedInPlaceThenCompactedAndReturned) {
  constexpr uint64_t Length = 3000000, Bytes = Length * (8 + sizeof(Pair));
  uint64_t MovedBefore = stats().objects_moved;
  Handle<Pair> List = newList(Length);
  EXPECT_LT(stats().objects_moved - MovedBefore, Length / 2);

  for (Pair *P = List.get(); P; P = P->Left)
    for (int Skipped = 0; Skipped < 9 && P->Left; ++Skipped)
      P->Left = P->Left->Left;
  sp_collect(SP_FULL);
  EXPECT_EQ(sum(List.get()), (Length + 10) * Length / 20);
  EXPECT_EQ(stats().bytes_live, Bytes / 10);
  EXPECT_LT(stats().bytes_committed, Bytes / 5);
}

TEST(Heap, MinorStillMovesAndFreesWhatWasBornOld) {
  Handle<Pair> Newest(newPair(0));
  for (uint64_t I = 1; !seedpoint::TheHeap.isOld(bits(Newest.get())); ++I) {
    ASSERT_LT(I, 4000000U);
    Pair *Made = newPair(I);
    Made->Left = Newest.get();
    Newest.reset(Made);
  }
  Handle<> Weak(sp_weak_new(newPair(2)));
  Pair *Was = Newest.get();
  sp_collect(SP_MINOR);
  EXPECT_NE(Newest.get(), Was);
  EXPECT_FALSE(sp_weak_get(Weak.get()));
  EXPECT_TRUE(seedpoint::TheHeap.isYoung(bits(newPair(3))));
}

TEST(Heap, ReusedLargeObjectIsZeroed) {
  constexpr size_t Size = 200000;
  for (int Round = 0; Round < 50; ++Round) {
    auto *Bytes = static_cast<char *>(sp_alloc(&BytesType, Size));
    ASSERT_TRUE(!Bytes[0] && !std::memcmp(Bytes, Bytes + 1, Size - 1));
    std::memset(Bytes, 1, Size);
  }
}

TEST(Heap, HandlerMayThrowAndLeavesTheHeapWhole) {
  Handle<Pair> List = newList(10);
  sp_oom_handler Earlier =
      sp_oom_handler_set([](size_t) { throw std::bad_alloc(); });
  EXPECT_THROW(sp_alloc(&RefsType, SIZE_MAX / 4), std::bad_alloc);
  EXPECT_THROW(sp_alloc(&BytesType, size_t(1) << 46), std::bad_alloc);
  sp_oom_handler_set(Earlier);
  sp_collect(SP_FULL);
  EXPECT_EQ(sum(List.get()), 55U);
}

} // namespace
