#include "collect/ParallelMarker.h"

#include "collect/FetchQueue.h"
#include "collect/Zones.h"
#include "os/Helpers.h"

#include <utility>

namespace seedpoint {
namespace {

using Packet = Zones::Packet;

constexpr size_t MostDeferred = 1 << 15;
/// With so many objects at hand, a thread loses nothing by posting more.
constexpr size_t Plenty = 64;

bool isSet(const bool &Flag) {
  return __atomic_load_n(&Flag, __ATOMIC_RELAXED);
}
void set(bool &Flag, bool Value) {
  __atomic_store_n(&Flag, Value, __ATOMIC_RELAXED);
}

bool needsCollectingThread(const sp_type &Type) {
  return Type.trace || Type.head.run_count || Type.element.run_count;
}

template <class Function>
void unpack(const Packet &Full, uintptr_t Start, Function Visit) {
  for (size_t I = 0; I < Full.Size; ++I)
    Visit(Ref(Start + Full.Offsets[I]));
}

} // namespace

class ParallelMarker::Worker {
public:
  Worker(ParallelMarker &All, Zones &Queues)
      : All(All), H(All.H), Table(All.H), Queues(Queues) {}

  void run() {
    while (findWork()) {
      if (Piece.Object)
        scanPiece();
      drain();
      letGo();
    }
  }

private:
  // The callers of these hold the pool's lock.
  bool takeWork();
  void takeFromHeap();
  void publishAll();
  void stop();

  bool findWork();
  void share();
  bool reopen(size_t Zone);
  bool post(Ref Object);
  void push(Ref Object);
  void spill();
  bool hold(Ref Object);
  bool changeZone(Ref Object);
  void letGo();
  WordMap *takeMap(WordMap *&Map);
  bool reach(Slot Place);
  void defer(Ref Object);
  void visit(Ref Object);
  void visitLarge(Ref Object);
  void scanPiece();
  void drain();

  ParallelMarker &All;
  Heap &H;
  const BlockTable Table;
  Zones &Queues;
  static constexpr size_t NoZone = SIZE_MAX;
  size_t Held = NoZone;
  bool Working = false;
  uint64_t Words = 0, Visited = 0;

  MarkStack::Piece Piece = {};
  /// The packets that it has taken, all of one zone, and those it has read.
  Packet *Batch = nullptr, *Spent = nullptr;
  size_t BatchZone = 0;
  /// The packets that it is filling.
  Packet *Open[Zones::Count] = {};
  size_t OpenCount = 0;

  static constexpr size_t Capacity = 2048;
  /// Objects of other zones are posted while the stack is at least this deep.
  size_t PostFrom = 0;
  size_t Size = 0;
  Ref Stack[Capacity];
};

//--- Sharing the work -------------------------------------------------------

void ParallelMarker::Worker::takeFromHeap() {
  MarkStack &Grey = H.Grey;
  if (Grey.Top == Grey.Bottom && !Grey.refill()) {
    Piece = Grey.takePiece();
    PostFrom = 0;
    return;
  }
  for (size_t Share = least((Grey.Top - Grey.Bottom + 1) / 2, Capacity / 2);
       Size < Share;)
    Stack[Size++] = *--Grey.Top;
  PostFrom = Plenty;
}

void ParallelMarker::Worker::publishAll() {
  for (size_t Zone = 0; OpenCount; ++Zone)
    if (Open[Zone]) {
      Queues.add(Zone, std::exchange(Open[Zone], nullptr));
      --OpenCount;
    }
}

bool ParallelMarker::Worker::takeWork() {
  // Long queues mark fastest. But a stop gives them back, so they grow only
  // with the work that has been done.
  size_t Wanted =
      least(Queues.mostWaiting(), 1 + All.ObjectsVisited / Packet::Capacity);
  if (H.Grey.empty() || Queues.waiting() >= Wanted) {
    if (!(Batch = Queues.takeNext(BatchZone)) && OpenCount) {
      publishAll();
      Batch = Queues.takeNext(BatchZone);
    }
    if (Batch) {
      PostFrom = Batch->Next || Batch->Size >= Plenty / 2 ? 0 : Plenty;
      return true;
    }
    if (H.Grey.empty() || Queues.waiting() > Queues.mostWaiting())
      return false;
  }
  takeFromHeap();
  return true;
}

/// Gives back all that it has yet to mark.
void ParallelMarker::Worker::stop() {
  publishAll();
  while (Batch)
    Queues.add(BatchZone, std::exchange(Batch, Batch->Next));
  while (Size)
    H.Grey.push(Stack[--Size]);
}

/// False once no thread has any.
bool ParallelMarker::Worker::findWork() {
  for (Backoff Pause;; Pause.wait()) {
    SpinLock::Scope Locked(All.Pool);
    All.WordsMarked += std::exchange(Words, 0);
    All.ObjectsVisited += std::exchange(Visited, 0);
    while (Spent)
      Queues.deletePacket(std::exchange(Spent, Spent->Next));
    if (All.Stopping) {
      stop();
      return false;
    }
    All.Working -= Working;
    Working = takeWork();
    All.Working += Working;
    if (Working || !All.Working)
      return Working;
    set(All.WorkWanted, true);
  }
}

/// For when another thread is idle. It could not mark in this one's zone.
[[gnu::noinline]] void ParallelMarker::Worker::share() {
  set(All.WorkWanted, false);
  size_t Kept = 0;
  for (size_t I = 0; I < Size; ++I)
    if (Queues.zoneOf(Stack[I]) == Held || !post(Stack[I]))
      Stack[Kept++] = Stack[I];
  Size = Kept;
  if (!OpenCount)
    return;
  SpinLock::Scope Locked(All.Pool);
  publishAll();
}

/// Starts a new packet for a zone, unless there are no more.
[[gnu::noinline]] bool ParallelMarker::Worker::reopen(size_t Zone) {
  SpinLock::Scope Locked(All.Pool);
  if (Open[Zone]) {
    Queues.add(Zone, Open[Zone]);
    --OpenCount;
  }
  if (Spent)
    Queues.deletePacket(std::exchange(Spent, Spent->Next));
  if ((Open[Zone] = Queues.newPacket()))
    ++OpenCount;
  else
    PostFrom = SIZE_MAX;
  return Open[Zone];
}

[[gnu::always_inline]] inline bool ParallelMarker::Worker::post(Ref Object) {
  size_t Zone = Queues.zoneOf(Object);
  if ((!Open[Zone] || Open[Zone]->Size == Packet::Capacity) && !reopen(Zone))
      [[unlikely]]
    return false;
  Packet &Into = *Open[Zone];
  Into.Offsets[Into.Size++] = Object.address() - Queues.startOf(Zone);
  return true;
}

[[gnu::noinline]] void ParallelMarker::Worker::spill() {
  SpinLock::Scope Locked(All.Pool);
  while (Size > Capacity / 2)
    H.Grey.push(Stack[--Size]);
}

[[gnu::always_inline]] inline void ParallelMarker::Worker::push(Ref Object) {
  if (Size == Capacity) [[unlikely]]
    spill();
  Stack[Size++] = Object;
}

void ParallelMarker::Worker::letGo() {
  if (Held != NoZone)
    Queues.letGo(std::exchange(Held, NoZone));
}

[[gnu::noinline]] bool ParallelMarker::Worker::changeZone(Ref Object) {
  if (size_t Zone = Queues.zoneOf(Object); Queues.tryHold(Zone)) {
    letGo();
    Held = Zone;
    return true;
  }
  if (!post(Object)) {
    SpinLock::Scope Locked(All.Pool);
    H.Grey.push(Object);
  }
  return false;
}

/// If another thread holds the object's zone, the object is left for later.
[[gnu::always_inline]] inline bool ParallelMarker::Worker::hold(Ref Object) {
  return Queues.zoneOf(Object) == Held || changeZone(Object);
}

//--- Marking ----------------------------------------------------------------

/// Two threads may want the map of a block in a large object.
[[gnu::noinline]] WordMap *ParallelMarker::Worker::takeMap(WordMap *&Map) {
  SpinLock::Scope Locked(All.Pool);
  if (!Map)
    __atomic_store_n(&Map, H.Maps.take(), __ATOMIC_RELEASE);
  return Map;
}

/// Returns whether the slot refers to the heap.
[[gnu::always_inline]] inline bool ParallelMarker::Worker::reach(Slot Place) {
  Ref Object(Place.target(H.Tags));
  if (!Table.stateOf(Object))
    return false;
  if (Queues.zoneOf(Object) == Held || Size < PostFrom || !post(Object))
    push(Object);
  return true;
}

[[gnu::noinline]] void ParallelMarker::Worker::defer(Ref Object) {
  SpinLock::Scope Locked(All.Pool);
  All.Deferred.push(Object);
  if (All.Deferred.size() >= MostDeferred)
    set(All.Stopping, true);
}

[[gnu::noinline]] void ParallelMarker::Worker::visitLarge(Ref Object) {
  Block &First = Table.blockOf(Object);
  if (!hold(Object) || First.LiveWords)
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

/// It holds no zone. Neighbouring pieces share a word of a bitmap, so each word
/// is gathered first and then added atomically.
void ParallelMarker::Worker::scanPiece() {
  uintptr_t Group = 0;
  uint64_t Bits = 0;
  auto Flush = [&] {
    if (!Bits)
      return;
    WordMap *&Map = Table.blockOf(Group).Slots;
    WordMap *Slots = __atomic_load_n(&Map, __ATOMIC_ACQUIRE);
    __atomic_fetch_or(
        &(Slots ? Slots : takeMap(Map))->Bits[wordIndex(Group) / 64],
        std::exchange(Bits, 0), __ATOMIC_RELAXED);
  };
  auto Follow = [&](Slot Place) __attribute__((always_inline)) {
    if (!reach(Place))
      return;
    if (Place.address() - Group >= 64 * WordBytes) {
      Flush();
      Group = alignDown(Place.address(), 64 * WordBytes);
    }
    Bits |= bit(Place.address() / WordBytes);
  };
  Ref Object = std::exchange(Piece.Object, Ref());
  if (!Piece.First)
    forEachSlot(Object.address(), typeOf(Object)->head, Follow);
  forEachElementSlot(Object, Piece.First, Piece.End, Follow);
  Flush();
}

[[gnu::always_inline]] inline void ParallelMarker::Worker::visit(Ref Object) {
  Block &B = Table.blockOf(Object);
  if (!B.Marks)
    return visitLarge(B.LargeObject);
  // A mark never goes, so threads need not queue for a popular object.
  size_t Index = wordIndex(Object.address() - WordBytes);
  const uint64_t *Marks = &B.Marks->Bits[Index / 64];
  if (__atomic_load_n(Marks, __ATOMIC_RELAXED) & bit(Index) || !hold(Object) ||
      *Marks & bit(Index))
    return;
  if (H.hasInteriorSlots()) [[unlikely]] {
    if (!B.Starts)
      takeMap(B.Starts)->Bits[0] = 1;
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
  auto Follow = [&](Slot Place) __attribute__((always_inline)) {
    if (reach(Place))
      (B.Slots ? B.Slots : takeMap(B.Slots))->add(Place.address());
  };
  if (Type.head.values || hasSlots(Type.element)) [[unlikely]]
    return forEachSlot(Object, Follow);
  for (uint64_t Refs = Type.head.refs; Refs; Refs &= Refs - 1)
    Follow(Slot(Object.words() + __builtin_ctzll(Refs)));
}

void ParallelMarker::Worker::drain() {
  constexpr size_t StepsPerLook = 512;
  Ref Room[FetchQueue::Depth];
  FetchQueue Queue(Room);
  for (;;) {
    if (!Size && Batch) {
      unpack(*Batch, Queues.startOf(BatchZone),
             [&](Ref Object) { Stack[Size++] = Object; });
      Packet *Read = std::exchange(Batch, Batch->Next);
      Read->Next = std::exchange(Spent, Read);
    }
    while (Size && !Queue.full())
      Queue.push</*Compacting=*/true>(Stack[--Size], Table);
    if (Queue.empty())
      return;
    visit(Queue.pop());
    if (++Visited % StepsPerLook)
      continue;
    if (isSet(All.Stopping))
      break;
    if (isSet(All.WorkWanted))
      share();
  }
  SpinLock::Scope Locked(All.Pool);
  Queue.returnTo(H.Grey);
}

uint64_t ParallelMarker::run(size_t Helpers) {
  Zones Queues(H, least(Helpers, MostHelpers) + 1);
  if (!Queues.isUsable())
    return 0;
  Vector<MarkStack::Unfinished> SetAside;
  H.Grey.LargeObjects.filter([&](MarkStack::Unfinished Part) {
    bool Shared = !needsCollectingThread(*typeOf(Part.Object));
    if (!Shared)
      SetAside.push(Part);
    return Shared;
  });
  runWithHelpers(Helpers, [&] { Worker(*this, Queues).run(); });
  // Something is left if they stopped.
  for (size_t Zone; Packet *Left = Queues.takeNext(Zone);)
    for (; Left; Left = Left->Next)
      unpack(*Left, Queues.startOf(Zone),
             [&](Ref Object) { H.Grey.push(Object); });
  for (MarkStack::Unfinished Part : SetAside)
    H.Grey.LargeObjects.push(Part);
  SetAside.release();
  return WordsMarked;
}

} // namespace seedpoint
