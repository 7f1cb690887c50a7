#include "Model.h"

#include "base/Random.h"
#include "collect/Collector.h"

namespace heaptest {
namespace {

// Every object but a weak one is a stamp, then its edges.

/// A word is a reference only while its bit in the last word says so.
constexpr size_t TracedEdges = 3;
void traceVariant(void *Object, size_t, sp_tracer *Tracer) {
  auto *Words = static_cast<uint64_t *>(Object);
  for (size_t I = 0; I < TracedEdges; ++I)
    if (Words[1 + TracedEdges] >> I & 1)
      sp_trace_ref(Tracer, Words + 1 + I);
}

constexpr sp_run FarRun = {8, 70, 8, SP_SLOT_REF};
constexpr sp_type FixedType = type("Fixed", fixed(24, 0b110));
constexpr sp_type WideType = type("Wide", {568, 0, 0, &FarRun, 1});
constexpr sp_type ArrayType = type("Array", fixed(8), fixed(8, 1));
constexpr sp_type AlignedType = type("Aligned", fixed(8), fixed(8, 1), 64);
constexpr sp_type ValuesType = type("Values", fixed(8), fixed(8, 0, 1));
constexpr sp_type TracedType = type("Traced", fixed(40), {}, 8, traceVariant);
constexpr sp_run AmbiguousRun = {0, 1, 8, SP_SLOT_AMBIGUOUS};
constexpr sp_type AmbiguousType =
    type("Ambiguous", fixed(8), {8, 0, 0, &AmbiguousRun, 1});

/// The same words and bits as a traced object has. Each tag follows its word.
constexpr sp_run SelectedRuns[] = {{32, 1, 8, SP_SLOT_CASE_OF(0, 1, 1, 1, 1)},
                                   {uint64_t(-24), 1, 8, SP_SLOT_REF},
                                   {32, 1, 8, SP_SLOT_CASE_OF(1, 1, 1, 1, 1)},
                                   {uint64_t(-16), 1, 8, SP_SLOT_REF},
                                   {32, 1, 8, SP_SLOT_CASE_OF(2, 1, 1, 1, 1)},
                                   {uint64_t(-8), 1, 8, SP_SLOT_REF}};
constexpr sp_type SelectedType = type("Selected", {40, 0, 0, SelectedRuns, 6});

void require(bool Holds, const char *What) {
  if (!Holds)
    throw std::logic_error(What);
}

uint64_t *words(void *Object) { return static_cast<uint64_t *>(Object); }

/// Null stays null, as it is in a weak slot that has been cleared.
uint64_t *plus(void *Pointer, uint64_t Bytes) {
  return reinterpret_cast<uint64_t *>(Pointer ? bits(Pointer) + Bytes : 0);
}

using seedpoint::TheCollector;
using seedpoint::TheHeap;

/// The model's heap is small, so only small slices leave marking under way.
void setSliceWork(uint64_t Work) {
  const seedpoint::Settings &Chosen = seedpoint::schedule::settings();
  seedpoint::HeapSizes Sizes = {Chosen.HeapLimit, Chosen.Nursery,
                                Chosen.Headroom, Work, Chosen.GCThreads};
  // Nor would it get helpers.
  if (Chosen.GCThreads)
    Sizes.SmallestShared = 0;
  TheCollector.Pace.start(Sizes);
}

} // namespace

Model::Model(uint64_t Seed) : State(seedpoint::splitmix64(Seed)) {
  sp_tagging(TagMask, RefTag);
  setSliceWork(1000);
  // The second range repeats part of the first, which must do no harm.
  sp_root_add(static_cast<void *>(Slots), RootCount / 2);
  sp_root_add(static_cast<void *>(Slots + 1), RootCount / 4);
}

Model::~Model() {
  setSliceWork(seedpoint::HeapSizes().SliceWork);
  for (Place P : Pinned)
    sp_unpin(P.Object);
  sp_root_remove(static_cast<void *>(Slots));
  sp_root_remove(static_cast<void *>(Slots + 1));
}

uint64_t Model::below(uint64_t Bound) {
  return seedpoint::splitmix64(++State) % Bound;
}

Model::Id Model::newNode(Shape Form, size_t Edges) {
  if (Unused.empty()) {
    Unused.push_back(Nodes.size());
    Nodes.emplace_back();
  }
  Id Which = Unused.back();
  Unused.pop_back();
  Nodes[Which] = {Form, ++Stamps, 0, std::vector<Id>(Edges),
                  std::vector<uint64_t>(Edges)};
  return Which;
}

/// Any byte of the object, or just past it.
uint64_t Model::offsetInto(Place Target) {
  if (!MakesInteriorPointers || !Target.Which || below(2))
    return 0;
  TheHeap.allowInteriorSlots();
  uint64_t Bytes = seedpoint::payloadBytes(seedpoint::Ref(bits(Target.Object)));
  return below(4) ? below(Bytes) : Bytes;
}

Model::Place Model::root(size_t Index) const {
  uint64_t *Held = Index % 2 ? Slots[Index / 2] : Handles[Index / 2].get();
  return {Roots[Index], plus(Held, -RootOffsets[Index])};
}

void Model::setRoot(size_t Index, Place To) {
  Roots[Index] = To.Which;
  RootOffsets[Index] = offsetInto(To);
  if (Index % 2)
    Slots[Index / 2] = plus(To.Object, RootOffsets[Index]);
  else
    Handles[Index / 2].reset(plus(To.Object, RootOffsets[Index]));
}

Model::Place Model::follow(Place From, size_t Edge) const {
  const Node &N = Nodes[From.Which];
  if (!N.Edges[Edge])
    return {};
  uint64_t Word = From.Object[1 + Edge] - N.Immediates[Edge];
  return {N.Edges[Edge], reinterpret_cast<uint64_t *>(Word)};
}

Model::Place Model::pick() {
  Place At = root(below(RootCount));
  for (uint64_t Steps = below(6); Steps; --Steps) {
    const Node &N = Nodes[At.Which];
    if (N.Form >= Weak || N.Edges.empty())
      break;
    if (Place Next = follow(At, below(N.Edges.size())); Next.Which)
      At = Next;
  }
  return At;
}

Model::Place Model::allocate() {
  auto Form = Shape(below(MakesUnions ? Weak : Selected));
  // Most are small, some fill much of a block, and a few are large.
  size_t Edges = below(below(200) ? 6 : 9000);
  const sp_type *Types[] = {&FixedType,    &ArrayType,  &AlignedType,
                            &ValuesType,   &TracedType, &SelectedType,
                            &AmbiguousType};
  const sp_type *Type = Types[Form];
  if (Form == Fixed) {
    Type = below(20) ? &FixedType : &WideType;
    Edges = Type->head.size / 8 - 1;
  } else if (Form == Traced || Form == Selected) {
    Edges = TracedEdges;
  }
  Place Made{newNode(Form, Edges), words(sp_alloc(Type, Edges))};
  Made.Object[0] = Nodes[Made.Which].Stamp;
  return Made;
}

Model::Place Model::allocateWeak() {
  Place Key = pick(), Value = pick();
  Id Which = newNode(below(2) ? Weak : Ephemeron, 2);
  Nodes[Which].Edges = {Key.Which, Key.Which ? Value.Which : 0};
  Nodes[Which].Immediates = {offsetInto(Key), offsetInto(Value)};
  void *InKey = plus(Key.Object, Nodes[Which].Immediates[0]);
  void *InValue = plus(Value.Object, Nodes[Which].Immediates[1]);
  return {Which,
          words(Nodes[Which].Form == Weak ? sp_weak_new(InKey)
                                          : sp_ephemeron_new(InKey, InValue))};
}

void Model::store(Place Holder, Place Target) {
  Node &N = Nodes[Holder.Which];
  if (N.Form >= Weak || N.Edges.empty())
    return;
  size_t Edge = below(N.Edges.size());
  uint64_t &Word = Holder.Object[1 + Edge];
  // An immediate has the bits of an object's address, and must keep them.
  bool Immediate = N.Form >= Values && (!Target.Which || !below(4));
  uint64_t Offset = Immediate          ? 0
                    : N.Form == Values ? RefTag
                                       : offsetInto(Target);
  Word = bits(Target.Object) + Offset;
  // A number may point anywhere near an object, or at room not yet filled.
  if (Immediate && N.Form == Ambiguous)
    Word += below(2) ? below(64) - 16 : below(1 << 16);
  N.Edges[Edge] = Immediate ? 0 : Target.Which;
  N.Immediates[Edge] = Immediate ? Word : Offset;
  if (N.Form == Traced || N.Form == Selected) {
    uint64_t &Flags = Holder.Object[1 + TracedEdges];
    Flags = (Flags & ~(1 << Edge)) | uint64_t(!Immediate) << Edge;
  }
  if (Immediate && N.Form >= Selected && below(2))
    return;
  if (below(4))
    sp_barrier_range(&Word, sizeof Word);
  else
    sp_remember(Holder.Object);
  // That call would leave the quicker way of tracing untested.
  if (!MakesInteriorPointers)
    TheHeap.forgetInteriorSlots();
}

void Model::togglePin() {
  if (below(24) < Pinned.size()) {
    std::swap(Pinned[below(Pinned.size())], Pinned.back());
    sp_unpin(Pinned.back().Object);
    Pinned.pop_back();
  } else if (Place P = pick(); P.Which) {
    require(sp_pin(P.Object) == P.Object, "sp_pin gave another address");
    Pinned.push_back(P);
  }
}

void Model::hash(Place Of) {
  uint64_t &Hash = Nodes[Of.Which].Hash;
  if (!Hash)
    Hash = sp_hash(Of.Object);
  require(Hash == sp_hash(Of.Object), "a hash changed");
}

/// Collects for pressure, and now and then starts marking.
void Model::press() {
  TheHeap.BytesCharged += TheCollector.Pace.budget();
  ptrdiff_t Owned = TheHeap.isMarking() || below(4) ? 1 : ptrdiff_t(1) << 30;
  sp_external_add(Owned);
  newPair(0);
  sp_external_add(-Owned);
}

void Model::step() {
  StepsMarking += TheHeap.isMarking();
  StepsBornOld += TheCollector.Pace.bornOld();
  StepsWithHoles += TheHeap.smallOldHoleBytes() > 1024;
  uint64_t Choice = below(10000);
  if (Choice < 4500) {
    Place Made = Choice < 4000 ? allocate() : allocateWeak();
    store(Made, pick());
    if (below(8))
      store(pick(), Made);
    else
      setRoot(below(RootCount), Made);
  } else if (Choice < 9400) {
    Place Holder = pick();
    store(Holder, below(20) ? pick() : Place{});
  } else if (Choice < 9500) {
    Place To = pick();
    setRoot(below(RootCount), To);
  } else if (Choice < 9700) {
    togglePin();
  } else if (Choice < 9950) {
    hash(pick());
  } else if (Choice < 9985) {
    press();
  } else if (Choice < 9995) {
    sp_collect(SP_MINOR);
  } else if (below(Reached.size() + 1) < 3000) {
    // A comparison reads the whole graph, so a large one has fewer.
    collectAndCompare(Choice < 9998 ? SP_MINOR : SP_FULL);
  }
}

void Model::visit(Place Found) {
  Node &N = Nodes[Found.Which];
  if (Found.Which && !N.Seen) {
    require(Found.Object, "a live object was lost");
    N.Seen = Found.Object;
    Reached.push_back(Found);
  }
  require(N.Seen == Found.Object, "one object is at two addresses");
}

void Model::compareContents(Place Found) {
  const Node &N = Nodes[Found.Which];
  if (N.Hash)
    hash(Found);
  if (N.Form >= Weak)
    return;
  require(Found.Object[0] == N.Stamp, "a reference leads to the wrong object");
  require(N.Form != Aligned || bits(Found.Object) % 64 == 0, "misaligned");
  bool HasLength = N.Form != Fixed && N.Form != Traced && N.Form != Selected;
  require(sp_length(Found.Object) == (HasLength ? N.Edges.size() : 0),
          "a length changed");
  for (size_t I = 0; I < N.Edges.size(); ++I) {
    visit(follow(Found, I));
    require(N.Edges[I] || Found.Object[1 + I] == N.Immediates[I],
            "an immediate changed");
  }
}

/// A minor collection may leave a dead target, but the test never revives one.
void Model::compareWeak(Id Which, bool AfterFull) {
  Node &N = Nodes[Which];
  bool IsWeak = N.Form == Weak;
  void *Key = IsWeak ? sp_weak_get(N.Seen) : sp_ephemeron_key(N.Seen);
  if (uint64_t *Live = Nodes[N.Edges[0]].Seen) {
    require(Key == plus(Live, N.Immediates[0]),
            "a weak slot lost a live object");
    EphemeronsKept += !IsWeak;
    return;
  }
  require(!AfterFull || (!Key && (IsWeak || !sp_ephemeron_value(N.Seen))),
          "a weak slot kept a dead object");
  (IsWeak ? WeaksCleared : EphemeronsCleared) += N.Edges[0] != 0;
  N.Edges = {0, 0};
}

/// A number in an ambiguous word may keep anything alive, which the graph
/// cannot foresee. So they are checked and cleared before the dead are counted.
void Model::forgetNumbers() {
  for (Place P : Reached) {
    Node &N = Nodes[P.Which];
    for (size_t I = 0; N.Form == Ambiguous && I < N.Edges.size(); ++I)
      if (!N.Edges[I])
        P.Object[1 + I] = N.Immediates[I] = 0;
  }
}

void Model::collectAndCompare(int Kind) {
  if (MakesUnions && Kind == SP_FULL) {
    sp_collect(SP_FULL);
    collectAndCompare(SP_MINOR);
    forgetNumbers();
  }
  sp_collect(Kind);
  Reached.clear();
  for (size_t I = 0; I < RootCount; ++I)
    visit(root(I));
  for (Place P : Pinned)
    visit(P);
  for (size_t Done = 0; Done < Reached.size();) {
    while (Done < Reached.size())
      compareContents(Reached[Done++]);
    for (size_t I = 0; I < Done; ++I)
      if (const Node &N = Nodes[Reached[I].Which];
          N.Form == Ephemeron && Nodes[N.Edges[0]].Seen)
        visit({N.Edges[1], plus(sp_ephemeron_value(N.Seen), -N.Immediates[1])});
  }
  for (Place P : Reached)
    if (Nodes[P.Which].Form >= Weak)
      compareWeak(P.Which, Kind == SP_FULL);

  size_t Objects = 0;
  TheHeap.forEachObject([&](seedpoint::Ref) { ++Objects; });
  require(Kind != SP_FULL || Objects == Reached.size(), "a dead object stayed");

  if (Kind == SP_FULL && below(2))
    TheCollector.Pace.allowBornOld();

  Unused.clear();
  for (Id Which = 1; Which < Nodes.size(); ++Which) {
    if (!Nodes[Which].Seen)
      Unused.push_back(Which);
    Nodes[Which].Seen = nullptr;
  }
}

} // namespace heaptest
