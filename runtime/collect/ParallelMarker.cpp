#include "collect/ParallelMarker.h"

#include "collect/FetchQueue.h"
#include "os/Helpers.h"

#include <string.h>

namespace seedpoint {
namespace {

constexpr size_t MostDeferred = 1 << 15;

bool isSet(const bool &Flag) {
  return __atomic_load_n(&Flag, __ATOMIC_RELAXED);
}
void set(bool &Flag, bool Value) {
  __atomic_store_n(&Flag, Value, __ATOMIC_RELAXED);
}

bool needsCollectingThread(const sp_type &Type) {
  return Type.trace || Type.head.run_count || Type.element.run_count;
}

} // namespace

class ParallelMarker::Worker {
public:
  explicit Worker(ParallelMarker &All) : All(All), H(All.H), Table(All.H) {}

  void run() {
    while (takeWork()) {
      if (Piece.Object)
        scanPiece();
      drain();
      letGo();
      SpinLock::Scope Locked(All.Pool);
      // Something is left if the others are stopping.
      while (Size)
        H.Grey.push(Stack[--Size]);
      All.WordsMarked += Words;
      Words = 0;
      --All.Working;
    }
  }

private:
  bool takeWork();
  void giveHalfBack();
  void hold(Block &B);
  void letGo();
  WordMap *takeMap();
  void follow(Slot Place);
  void defer(Ref Object);
  void visit(Ref Object);
  void visitLarge(Ref Object);
  void scanPiece();
  void drain();

  ParallelMarker &All;
  Heap &H;
  const BlockTable Table;
  Block *Held = nullptr;
  uint64_t Words = 0;
  MarkStack::Piece Piece = {};
  static constexpr size_t Capacity = 4096;
  size_t Size = 0;
  Ref Stack[Capacity];
};

/// False once no thread has any.
bool ParallelMarker::Worker::takeWork() {
  for (Backoff Pause;; Pause.wait()) {
    SpinLock::Scope Locked(All.Pool);
    MarkStack &Grey = H.Grey;
    if (All.Stopping || (Grey.empty() && !All.Working))
      return false;
    set(All.WorkWanted, Grey.empty());
    if (Grey.empty())
      continue;
    if (Grey.Top != Grey.Bottom || Grey.refill())
      for (size_t Share = least((Grey.Top - Grey.Bottom + 1) / 2, Capacity / 4);
           Size < Share;)
        Stack[Size++] = *--Grey.Top;
    else
      Piece = Grey.takePiece();
    ++All.Working;
    return true;
  }
}

/// The oldest entries tend to lead to the most work.
[[gnu::noinline]] void ParallelMarker::Worker::giveHalfBack() {
  size_t Given = Size / 2;
  {
    SpinLock::Scope Locked(All.Pool);
    for (size_t I = 0; I < Given; ++I)
      H.Grey.push(Stack[I]);
    set(All.WorkWanted, false);
  }
  Size -= Given;
  memmove(Stack, Stack + Given, Size * sizeof(Ref));
}

/// A thread holds one block at a time, so no two wait for each other.
[[gnu::always_inline]] inline void ParallelMarker::Worker::hold(Block &B) {
  if (Held == &B)
    return;
  letGo();
  for (Backoff Pause; __atomic_exchange_n(&B.Busy, true, __ATOMIC_ACQUIRE);)
    do
      Pause.wait();
    while (isSet(B.Busy));
  Held = &B;
}

[[gnu::always_inline]] inline void ParallelMarker::Worker::letGo() {
  if (Held)
    __atomic_store_n(&Held->Busy, false, __ATOMIC_RELEASE);
  Held = nullptr;
}

[[gnu::noinline]] WordMap *ParallelMarker::Worker::takeMap() {
  SpinLock::Scope Locked(All.Pool);
  return H.Maps.take();
}

[[gnu::always_inline]] inline void ParallelMarker::Worker::follow(Slot Place) {
  Ref Object(Place.target(H.Tags));
  if (!Table.stateOf(Object))
    return;
  if (Size == Capacity) [[unlikely]]
    giveHalfBack();
  Stack[Size++] = Object;
  Block &B = Table.blockOf(Place.address());
  hold(B);
  if (!B.Slots) [[unlikely]]
    __atomic_store_n(&B.Slots, takeMap(), __ATOMIC_RELAXED);
  B.Slots->add(Place.address());
}

[[gnu::noinline]] void ParallelMarker::Worker::defer(Ref Object) {
  SpinLock::Scope Locked(All.Pool);
  All.Deferred.push(Object);
  if (All.Deferred.size() >= MostDeferred)
    set(All.Stopping, true);
}

[[gnu::noinline]] void ParallelMarker::Worker::visitLarge(Ref Object) {
  Block &First = Table.blockOf(Object);
  hold(First);
  if (First.LiveWords)
    return;
  if (needsCollectingThread(*typeOf(Object)))
    return defer(Object);
  First.LiveWords = 1;
  Words += payloadBytes(Object) / WordBytes;
  if (!hasSlots(*typeOf(Object)))
    return;
  SpinLock::Scope Locked(All.Pool);
  H.Grey.LargeObjects.push({Object, 0});
}

void ParallelMarker::Worker::scanPiece() {
  Ref Object = Piece.Object;
  Piece.Object = Ref();
  auto Follow = [&](Slot Place)
                    __attribute__((always_inline)) { follow(Place); };
  if (!Piece.First)
    forEachSlot(Object.address(), typeOf(Object)->head, Follow);
  forEachElementSlot(Object, Piece.First, Piece.End, Follow);
}

[[gnu::always_inline]] inline void ParallelMarker::Worker::visit(Ref Object) {
  Block &B = Table.blockOf(Object);
  if (!B.Marks)
    return visitLarge(B.LargeObject);
  // A mark never goes, so threads need not queue for a popular object.
  size_t Index = wordIndex(Object.address() - WordBytes);
  const uint64_t *Marks = &B.Marks->Bits[Index / 64];
  if (__atomic_load_n(Marks, __ATOMIC_RELAXED) & bit(Index))
    return;
  hold(B);
  if (*Marks & bit(Index))
    return;
  if (H.hasInteriorSlots()) [[unlikely]] {
    if (!B.Starts)
      (B.Starts = takeMap())->Bits[0] = 1;
    if (!(Object = H.findObject(Object.address())))
      return;
  }
  const sp_type &Type = *typeOf(Object);
  if (needsCollectingThread(Type)) [[unlikely]]
    return defer(Object);
  uintptr_t Begin = beginOf(Object), End = endOf(Object);
  B.mark(Begin, End);
  ++B.LiveObjects;
  if (Type.align > WordBytes)
    B.LiveAligned = true;
  Words += (End - Begin) / WordBytes;
  auto Follow = [&](Slot Place)
                    __attribute__((always_inline)) { follow(Place); };
  if (Type.head.values || hasSlots(Type.element)) [[unlikely]]
    return forEachSlot(Object, Follow);
  for (uint64_t Refs = Type.head.refs; Refs; Refs &= Refs - 1)
    follow(Slot(Object.words() + __builtin_ctzll(Refs)));
}

void ParallelMarker::Worker::drain() {
  constexpr size_t StepsPerLook = 512;
  Ref Room[FetchQueue::Depth];
  FetchQueue Queue(Room);
  for (size_t Step = 1;; ++Step) {
    while (Size && !Queue.full())
      Queue.push</*Compacting=*/true>(Stack[--Size], Table);
    if (Queue.empty())
      return;
    visit(Queue.pop());
    if (Step % StepsPerLook)
      continue;
    if (isSet(All.Stopping))
      break;
    if (Size > 1 && isSet(All.WorkWanted))
      giveHalfBack();
  }
  SpinLock::Scope Locked(All.Pool);
  Queue.returnTo(H.Grey);
}

uint64_t ParallelMarker::run(size_t Helpers) {
  Vector<MarkStack::Unfinished> SetAside;
  H.Grey.LargeObjects.filter([&](MarkStack::Unfinished Part) {
    bool Shared = !needsCollectingThread(*typeOf(Part.Object));
    if (!Shared)
      SetAside.push(Part);
    return Shared;
  });
  runWithHelpers(Helpers, [&] { Worker(*this).run(); });
  for (MarkStack::Unfinished Part : SetAside)
    H.Grey.LargeObjects.push(Part);
  SetAside.release();
  return WordsMarked;
}

} // namespace seedpoint
