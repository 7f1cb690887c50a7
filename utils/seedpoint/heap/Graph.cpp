// The file's "snapshot" part says what the numbers in "nodes" and "edges" mean.
// Those are too many to hold as JSON values, so each is stored as it is parsed.
#include "heap/Graph.h"

#include "support/Error.h"
#include "support/Files.h"
#include "support/Text.h"

#include <nlohmann/json.hpp>

#include <istream>
#include <unordered_map>

#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::tool::heap {
namespace {

using Json = nlohmann::json;

constexpr uint64_t Format = 1;
/// No heap is as large as this.
constexpr uint64_t MostBytes = uint64_t(1) << 48;
constexpr size_t MostDepth = 4096;

/// What is wrong with the contents.
struct Damage : std::runtime_error {
  using runtime_error::runtime_error;
};

void require(bool Condition, const char *Otherwise) {
  if (!Condition)
    throw Damage(Otherwise);
}

class Input : public std::streambuf {
public:
  Input(const std::string &Path, StatusLine &Status)
      : Path(Path), File(openToRead(Path)), Status(Status) {
    struct stat Facts;
    Total = fstat(File.get(), &Facts) == 0 ? Facts.st_size : 0;
  }
  uint64_t bytesRead() const { return Done; }
  bool isAtEnd() const { return AtEnd; }

private:
  int_type underflow() override {
    Status.show(Total ? fmt::format("reading: {}%", Done * 100 / Total)
                      : fmt::format("reading: {} MiB", Done >> 20));
    const ssize_t Count = read(File.get(), Buffer.data(), Buffer.size());
    if (Count < 0)
      failSystem("read", Path);
    Done += Count;
    AtEnd = !Count;
    setg(Buffer.data(), Buffer.data(), Buffer.data() + Count);
    return Count ? traits_type::to_int_type(Buffer[0]) : traits_type::eof();
  }

  const std::string &Path;
  Descriptor File;
  StatusLine &Status;
  std::vector<char> Buffer = std::vector<char>(4 << 20);
  uint64_t Done = 0, Total = 0;
  bool AtEnd = false;
};

/// Takes the events of nlohmann's parser, whose names its members have.
class Reader final : public Json::json_sax_t {
public:
  Graph finish();

  bool null() override { return other(); }
  bool boolean(bool) override { return other(); }
  bool number_integer(int64_t) override { return other(); }
  bool number_float(double, const std::string &) override { return other(); }
  bool binary(Json::binary_t &) override { return other(); }
  bool number_unsigned(uint64_t Value) override;
  bool string(std::string &Value) override;
  bool start_object(size_t) override { return open(false); }
  bool start_array(size_t) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string &Name) override;
  bool parse_error(size_t At, const std::string &,
                   const Json::exception &) override {
    throw Damage(fmt::format("byte {} is not valid JSON", At));
  }

private:
  enum class Part { Other, Header, Nodes, Edges, Strings };

  bool other();
  bool open(bool IsArray);
  bool close();
  Words &headerList() { return Lists[Keys.back()]; }
  size_t fieldOf(const char *List, const char *Name);
  void beginList();
  void addNode();
  void addEdge();
  void mergeEqualStrings();

  Graph G;
  Part Now = Part::Other;
  /// The latest key of each open object or array; an array has its parent's.
  Words Keys;
  /// The strings and the numbers of the header, by their key.
  std::map<std::string, Words> Lists;
  std::map<std::string, uint64_t> Numbers;

  /// The node or edge that is being read, and where its fields are.
  std::vector<uint64_t> Record;
  size_t Filled = 0, TypeAt = 0, NameAt = 0, SizeAt = 0, EdgesAt = 0, ToAt = 0;
  size_t NodeFields = 0;
  std::vector<bool> IsObjectType;
  std::vector<EdgeKind> KindOfType;
  uint64_t TotalBytes = 0;
};

bool Reader::other() {
  require(!Keys.empty(), "it is not a JSON object");
  require(Now == Part::Other || Now == Part::Header,
          "its nodes, edges or strings hold a value of the wrong kind");
  return true;
}

bool Reader::open(bool IsArray) {
  require(!Keys.empty() || !IsArray, "it is not a JSON object");
  require(Keys.size() < MostDepth, "it is nested too deeply");
  if (Keys.size() > 1)
    other();
  Keys.push_back(Keys.empty() ? "" : Keys.back());
  return true;
}

bool Reader::close() {
  require(!Filled, "its last node or edge is cut short");
  Keys.pop_back();
  return true;
}

bool Reader::key(std::string &Name) {
  // Each open array holds a copy.
  Keys.back() = Name.substr(0, 64);
  if (Keys.size() > 1)
    return other();
  Now = Name == "snapshot"  ? Part::Header
        : Name == "nodes"   ? Part::Nodes
        : Name == "edges"   ? Part::Edges
        : Name == "strings" ? Part::Strings
                            : Part::Other;
  if (Now == Part::Nodes || Now == Part::Edges)
    beginList();
  return true;
}

size_t Reader::fieldOf(const char *List, const char *Name) {
  const Words &Fields = Lists[List];
  const auto Found = std::find(Fields.begin(), Fields.end(), Name);
  if (Found == Fields.end())
    throw Damage(fmt::format("its header has no '{}' in '{}'", Name, List));
  return Found - Fields.begin();
}

void Reader::beginList() {
  if (Numbers["seedpoint_format"] > Format)
    throw Damage("a later release of Seedpoint wrote it");
  NodeFields = Lists["node_fields"].size();
  if (Now == Part::Nodes) {
    TypeAt = fieldOf("node_fields", "type");
    NameAt = fieldOf("node_fields", "name");
    SizeAt = fieldOf("node_fields", "self_size");
    EdgesAt = fieldOf("node_fields", "edge_count");
    Record.resize(NodeFields);
    require(G.FirstEdges.empty(), "it has two lists of nodes");
    G.FirstEdges.push_back(0);
    for (const std::string &Type : Lists["node_types"])
      IsObjectType.push_back(Type != "synthetic");
    return;
  }
  require(NodeFields, "it has no header before its edges");
  TypeAt = fieldOf("edge_fields", "type");
  NameAt = fieldOf("edge_fields", "name_or_index");
  ToAt = fieldOf("edge_fields", "to_node");
  Record.resize(Lists["edge_fields"].size());
  for (const std::string &Type : Lists["edge_types"])
    KindOfType.push_back(Type == "weak" ? EdgeKind::Weak
                         : Type == "element" || Type == "hidden"
                             ? EdgeKind::Indexed
                             : EdgeKind::Named);
}

bool Reader::string(std::string &Value) {
  if (Now == Part::Strings)
    G.Strings.push_back(std::move(Value));
  // The names of types are in a list within their list.
  else if (Now == Part::Header &&
           Keys.size() == (Keys.back().ends_with("_types") ? 5 : 4))
    headerList().push_back(Value);
  else
    other();
  return true;
}

bool Reader::number_unsigned(uint64_t Value) {
  if (Now != Part::Nodes && Now != Part::Edges) {
    if (Now == Part::Header)
      Numbers[Keys.back()] = Value;
    return other();
  }
  Record[Filled++] = Value;
  if (Filled < Record.size())
    return true;
  Filled = 0;
  Now == Part::Nodes ? addNode() : addEdge();
  return true;
}

void Reader::addNode() {
  require(Record[TypeAt] < IsObjectType.size(), "a node has an unknown type");
  require(Record[NameAt] < UINT32_MAX,
          "a node's name is not among its strings");
  require(Record[SizeAt] < MostBytes - TotalBytes, "its sizes are impossible");
  require(G.nodeCount() < NoNode - 1 &&
              Record[EdgesAt] < UINT32_MAX - G.FirstEdges.back(),
          "it has over 4 billion nodes or edges");
  TotalBytes += Record[SizeAt];
  G.IsObject.push_back(G.nodeCount() != Top && IsObjectType[Record[TypeAt]]);
  G.Names.push_back(Record[NameAt]);
  G.Sizes.push_back(Record[SizeAt]);
  G.FirstEdges.push_back(G.FirstEdges.back() + Record[EdgesAt]);
}

void Reader::addEdge() {
  require(Record[TypeAt] < KindOfType.size(), "an edge has an unknown type");
  require(Record[NameAt] <= UINT32_MAX, "an edge's name is out of range");
  require(Record[ToAt] % NodeFields == 0 && Record[ToAt] / NodeFields < NoNode,
          "an edge leads to no node");
  G.Kinds.push_back(KindOfType[Record[TypeAt]]);
  G.Labels.push_back(Record[NameAt]);
  G.Targets.push_back(Record[ToAt] / NodeFields);
}

/// Each library has descriptors of its own, and so a name may come many times.
void Reader::mergeEqualStrings() {
  std::unordered_map<std::string, uint32_t> Positions;
  std::vector<uint32_t> Merged;
  Words Distinct;
  for (const std::string &Text : G.Strings) {
    const auto [Entry, IsNew] = Positions.try_emplace(Text, Distinct.size());
    if (IsNew)
      Distinct.push_back(Text);
    Merged.push_back(Entry->second);
  }
  G.Strings = std::move(Distinct);
  for (uint32_t &Name : G.Names) {
    require(Name < Merged.size(), "a node's name is not among its strings");
    Name = Merged[Name];
  }
  for (size_t Edge = 0; Edge < G.Targets.size(); ++Edge) {
    if (G.Kinds[Edge] != EdgeKind::Named)
      continue;
    require(G.Labels[Edge] < Merged.size(),
            "an edge's name is not among its strings");
    G.Labels[Edge] = Merged[G.Labels[Edge]];
  }
}

Graph Reader::finish() {
  require(G.nodeCount(), "it has no nodes");
  require(G.nodeCount() == Numbers["node_count"] &&
              G.Targets.size() == Numbers["edge_count"],
          "it has more or fewer nodes or edges than its header says");
  require(G.Targets.size() == G.FirstEdges.back(),
          "it has more or fewer edges than its nodes say");
  for (const Node Target : G.Targets)
    require(Target < G.nodeCount(), "an edge leads to no node");
  mergeEqualStrings();
  return std::move(G);
}

} // namespace

Graph readGraph(const std::string &Path, StatusLine &Status) {
  Input Bytes(Path, Status);
  std::istream Stream(&Bytes);
  Reader Events;
  bool Parsed = false;
  try {
    Parsed = Json::sax_parse(Stream, &Events);
    return Events.finish();
  } catch (const Damage &Why) {
    fail("'{}' is damaged, or is not a heap snapshot: {}", Path,
         !Bytes.bytesRead()           ? "it is empty"
         : Bytes.isAtEnd() && !Parsed ? "it is cut short"
                                      : Why.what());
  }
}

} // namespace seedpoint::tool::heap
