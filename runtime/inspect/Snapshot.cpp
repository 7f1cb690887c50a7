// A snapshot lists its counts, then all nodes, then all edges in the order of
// their nodes. So the heap is read three times, and the edges of objects are
// never stored. Only links are: the edges that no slot of their node accounts
// for, such as those from roots.
//
// The nodes are the top one, then the holders of roots, then the objects:
//
//   top --> thread 0 --> stack slot in main (main.c:12) --> object
//       --> global 'cache' --> object
//                 owner --> fiber 3 --> stack slot in step (vm.c:80) --> object
//
// DevTools reads "hidden" and "array" nodes as parts of their owners, so every
// object is an "object". It measures distances from the top only if all of that
// node's children are "synthetic", so every holder is.
#include "inspect/Snapshot.h"

#include "base/Random.h"
#include "inspect/ObjectNumbers.h"
#include "inspect/SnapshotStrings.h"
#include "run/Run.h"

#include <algorithm>

namespace seedpoint::inspect {
namespace {

constexpr char Meta[] =
    R"({"snapshot":{"meta":{)"
    R"("node_fields":["type","name","id","self_size","edge_count",)"
    R"("trace_node_id","detachedness"],)"
    R"("node_types":[["hidden","array","string","object","code","closure",)"
    R"("regexp","number","native","synthetic","concatenated string",)"
    R"("sliced string","symbol","bigint","object shape"],)"
    R"("string","number","number","number","number","number"],)"
    R"("edge_fields":["type","name_or_index","to_node"],)"
    R"("edge_types":[["context","element","property","internal","hidden",)"
    R"("shortcut","weak"],"string_or_number","node"],)"
    R"("trace_function_info_fields":["function_id","name","script_name",)"
    R"("script_id","line","column"],)"
    R"("trace_node_fields":["id","function_info_index","count","size",)"
    R"("children"],)"
    R"("sample_fields":["timestamp_us","last_assigned_id"],)"
    R"("location_fields":["object_index","script_id","line","column"]},)"
    R"("seedpoint_format":1,"trace_function_count":0,)";

// Positions in Meta's lists.
constexpr uint64_t NodeFields = 7;
enum NodeType { ObjectNode = 3, SyntheticNode = 9 };
enum EdgeType { Element = 1, Property = 2, Internal = 3, Weak = 6 };

/// Readers keep the positions of nodes and edges in 32 bits.
constexpr uint64_t MostNodes = UINT32_MAX / NodeFields;
constexpr uint64_t MostEdges = UINT32_MAX / 3;
/// Each offset that names an edge takes a string. Past this, the slots of a
/// head are numbered like elements.
constexpr uint64_t MostNamedOffset = 4096;

/// An object has no identity from one snapshot to the next. Were its id used
/// again, DevTools would compare it with some other object.
uint32_t IdsUsed = 0;

class SnapshotWriter {
public:
  SnapshotWriter(const Heap &H, int Descriptor)
      : H(H), Objects(H), Out(Descriptor, Buffer) {}
  SnapshotWriter(const SnapshotWriter &) = delete;
  SnapshotWriter &operator=(const SnapshotWriter &) = delete;
  ~SnapshotWriter() {
    Links.release();
    HolderNames.release();
    Holders.release();
  }

  int write(RootSet &Roots);

private:
  /// The count of holders is known last, so objects are numbered apart.
  using Node = uint32_t;
  static constexpr Node Top = 0, FirstObject = 1U << 31;

  struct Link {
    Node From, To;
  };
  struct Edge {
    EdgeType Type;
    /// A string's position, or an element's index.
    uint64_t Name;
    Node To;
  };

  /// Top if there is no object at Address.
  Node objectAt(uintptr_t Address) const {
    uint64_t Number = Objects.at(Address);
    return Number == ObjectNumbers::None ? Top : FirstObject + Number;
  }
  uint64_t positionOf(Node N) const {
    return N < FirstObject ? N : N - FirstObject + HolderNames.size();
  }

  Node holder(Node Parent, uint32_t Name);
  Node holderOf(const RootVisitor &Root);
  void findLinks(RootSet &Roots);
  Edge edgeFrom(Ref Object, Slot Field, Node To);
  template <class OnEdge, class OnNode> uint64_t walk(OnEdge, OnNode);
  void writeNode(Node N, Ref Object, uint64_t Edges);

  const Heap &H;
  ObjectNumbers Objects;
  SnapshotStrings Strings;
  char Buffer[65536] = {};
  JsonStream Out;
  Vector<Link> Links;
  Vector<uint32_t> HolderNames;
  /// By parent and name.
  AddressMap<Node> Holders;
  const sp_namer Namer = __atomic_load_n(&ObjectNamer, __ATOMIC_ACQUIRE);
};

SnapshotWriter::Node SnapshotWriter::holder(Node Parent, uint32_t Name) {
  Node &Known = Holders.insert(uint64_t(Name + 1) << 32 | Parent);
  if (!Known) {
    Known = HolderNames.size();
    HolderNames.push(Name);
    Links.push({Parent, Known});
  }
  return Known;
}

SnapshotWriter::Node SnapshotWriter::holderOf(const RootVisitor &Root) {
  Node Parent = Top;
  if (const RootGroup &Group = Root.Group; Group.Kind)
    Parent = holder(objectAt(Group.Owner),
                    Strings.numbered(Group.Kind, Group.Number));
  if (Root.Global && Root.Global->name)
    return holder(Parent, Strings.named(Root.Source, Root.Global->name));
  if (uintptr_t Code =
          Root.ReturnAddress ? Root.ReturnAddress - 1 : Root.Origin)
    return holder(Parent, Strings.located(Root.Source, Code));
  return holder(Parent, Strings.plain(Root.Source));
}

void SnapshotWriter::findLinks(RootSet &Roots) {
  HolderNames.push(Strings.plain(""));
  const RootVisitor *Visitor = nullptr;
  RootLambda AddRoot([&](uintptr_t *Word, unsigned Kind) {
    if (Node To = objectAt(Slot(Word, Kind).target(H.Tags)))
      Links.push({holderOf(*Visitor), To});
    return false;
  });
  Visitor = &AddRoot;
  AddRoot.SeesPins = true;
  Roots.scan(StackScan::Inspect, AddRoot);
  H.Pins.forEachObject([&](Ref Object) {
    Links.push(
        {holder(Top, Strings.plain("sp_pin")), objectAt(Object.address())});
  });
  // A value often refers to its key, and must not seem to keep that alive.
  H.forEachObject([&](Ref Object) {
    if (typeOf(Object) != &EphemeronType)
      return;
    Node Key = objectAt(Object.words()[KeyWord]);
    if (Node Value = objectAt(Object.words()[ValueWord]))
      Links.push({Key ? Key : objectAt(Object.address()), Value});
  });
  std::sort(Links.begin(), Links.end(), [](Link A, Link B) {
    return A.From != B.From ? A.From < B.From : A.To < B.To;
  });
}

SnapshotWriter::Edge SnapshotWriter::edgeFrom(Ref Object, Slot Field, Node To) {
  const sp_type *Type = typeOf(Object);
  uint64_t Offset = Field.address() - Object.address();
  if (Type == &WeakType || Type == &EphemeronType)
    return {Weak, Strings.plain(Offset ? "value" : "target"), To};
  if (Offset >= payloadBytes(Object))
    return {Internal, Strings.plain("traced"), To};
  if (Offset >= Type->head.size && Type->element.size)
    return {Element, (Offset - Type->head.size) / Type->element.size, To};
  if (Offset >= MostNamedOffset)
    return {Element, Offset / WordBytes, To};
  return {Property,
          Strings.offset(Offset, Field.isAmbiguous() ? " (union)" : ""), To};
}

/// Calls Visit(MakeEdge) for each edge of a node, and then Done(Node, Ref,
/// Edges). Gives a hash of the counts of edges.
template <class OnEdge, class OnNode>
uint64_t SnapshotWriter::walk(OnEdge Visit, OnNode Done) {
  const Link *Next = Links.begin();
  uint64_t Hash = 0;
  auto Finish = [&](Node N, Ref Object, uint64_t Edges) {
    for (; Next != Links.end() && Next->From == N; ++Next, ++Edges)
      Visit([&]() -> Edge {
        if (!Object)
          return {Element, Edges, Next->To};
        return {Internal,
                Strings.plain(Next->To < FirstObject ? "stack" : "ephemeron"),
                Next->To};
      });
    Done(N, Object, Edges);
    Hash = splitmix64(Hash + Edges);
  };
  for (Node N = Top; N < HolderNames.size(); ++N)
    Finish(N, Ref(), 0);
  Node N = FirstObject;
  H.forEachObject([&](Ref Object) {
    uint64_t Edges = 0;
    auto Follow = [&](Slot Field) {
      if (Node To = objectAt(Field.target(H.Tags))) {
        ++Edges;
        Visit([&] { return edgeFrom(Object, Field, To); });
      }
    };
    forEachSlot(Object, Follow);
    TracerLambda Tracer(Follow);
    runTraceCallback(Object, Tracer);
    Finish(N++, Object, Edges);
  });
  return Hash;
}

void SnapshotWriter::writeNode(Node N, Ref Object, uint64_t Edges) {
  const char *Name =
      Object && Namer ? Namer(Object.words(), typeOf(Object)) : nullptr;
  if (N != Top)
    Out.put(',');
  Out.number(Object ? ObjectNode : SyntheticNode);
  Out.put(',');
  Out.number(Object ? Strings.plain(Name ? Name : nameOf(typeOf(Object)))
                    : HolderNames[N]);
  Out.put(',');
  // V8 gives odd ids to the objects of its heap, and 1 to the top.
  Out.number(N == Top ? 1 : 2 * (IdsUsed++ % INT32_MAX) + 3);
  Out.put(',');
  Out.number(Object ? endOf(Object) - beginOf(Object) : 0);
  Out.put(',');
  Out.number(Edges);
  Out.raw(",0,0\n");
}

int SnapshotWriter::write(RootSet &Roots) {
  if (!Objects.isValid())
    return ENOMEM;
  if (Objects.count() > MostNodes)
    return EFBIG;
  findLinks(Roots);
  uint64_t NodeCount = HolderNames.size() + Objects.count(), EdgeCount = 0;
  uint64_t Counted = walk([&](auto) { ++EdgeCount; }, [](auto...) {});
  if (NodeCount > MostNodes || EdgeCount > MostEdges)
    return EFBIG;

  Out.raw(Meta);
  Out.raw("\"node_count\":");
  Out.number(NodeCount);
  Out.raw(",\"edge_count\":");
  Out.number(EdgeCount);
  Out.raw("},\n\"nodes\":[");
  uint64_t Listed =
      walk([](auto) {}, [&](auto... Parts) { writeNode(Parts...); });
  if (int Error = Out.flush())
    return Error;

  Out.raw("],\n\"edges\":[");
  const char *Separator = "";
  uint64_t Written = walk(
      [&](auto MakeEdge) {
        Edge E = MakeEdge();
        Out.raw(Separator);
        Separator = ",";
        Out.number(E.Type);
        Out.put(',');
        Out.number(E.Name);
        Out.put(',');
        Out.number(positionOf(E.To) * NodeFields);
        Out.put('\n');
      },
      [](auto...) {});
  // Foreign code may write to a pinned object while the world is stopped.
  if (Listed != Counted || Written != Counted)
    return EAGAIN;

  Out.raw("],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n"
          "\"samples\":[],\n\"locations\":[],\n\"strings\":[");
  Strings.write(Out, run::TheRun.Wanted.Symbolizer);
  Out.raw("]}\n");
  return Out.flush();
}

} // namespace

int writeSnapshot(const Heap &H, RootSet &Roots, int Descriptor) {
  return SnapshotWriter(H, Descriptor).write(Roots);
}

} // namespace seedpoint::inspect
