// `seedpoint maps`: prints a binary's stack maps, with the runtime's own
// reader.

#include "driver/Driver.h"
#include "roots/MapReader.h"
#include "support/ElfFile.h"
#include "support/Error.h"
#include "support/Text.h"

#include <algorithm>

namespace seedpoint::tool {
namespace {

constexpr const char *Usage = R"(Usage: seedpoint maps BINARY

Prints the stack maps of a program or shared library: for each call that may
collect, its return address and where its frame holds roots.

  ref [R+N]             A reference, N bytes from register R
  value [R+N]           A tagged word
  ambiguous [R+N]       A union's word: any object there stays in place
  derived [D] from [B]  A pointer that moves with the reference at B
  region [R+N] {...}    Locals, and the slots in them by byte offset
  shared region         The same, for locals whose address has been passed on
  chain [R+N]           A list of locals whose place is known only at run time
  pin [R+N]             A raw address, whose object stays in place
  pins from [A] to [B]  Stack memory that may hold such addresses
  mark [R+N]            Lets a minor collection skip older frames
  safepoint             The call is a poll or an allocation
)";

const char *kindName(uint64_t Kind) {
  if (Kind == SP_SLOT_AMBIGUOUS)
    return "ambiguous";
  return Kind == SP_SLOT_VALUE ? "value" : "ref";
}

class MapPrinter final : public MapSink {
public:
  explicit MapPrinter(const ElfFile &File)
      : Names(File.functionNames()), IsAArch64(File.isAArch64()) {}

  void print(const MappedFunction &Function) {
    Start = Function.Start;
    Roots.clear();
    const auto Name = Names.find(Start);
    fmt::print("function {} at {:#x}{}",
               Name == Names.end() ? "(no symbol)" : printable(Name->second),
               Start,
               Function.IsPartial ? ", with rootless calls left out" : "");
    Function.decode(*this);
    finishLine();
  }

  void root(const MapRoot &Root) override { Roots.push_back(Root); }

  void record(uint32_t Offset) override {
    finishLine();
    ++Records;
    fmt::print("  {:#x} (+{:#x}) ", Start + Offset, Offset);
    InRecord = true;
  }

  void live(size_t Index) override {
    if (Roots[Index].Form == MapRoot::Site)
      IsSite = true;
    else
      Live.push_back(describe(Roots[Index]));
  }

  uint64_t Records = 0, Sites = 0;

private:
  void finishLine() {
    if (InRecord)
      fmt::print("{}: {}", IsSite ? "safepoint" : "call",
                 Live.empty() ? "no roots" : join(Live, ", "));
    fmt::print("\n");
    Sites += IsSite;
    InRecord = IsSite = false;
    Live.clear();
  }

  std::string describe(Place P) const {
    constexpr const char *Registers[2][3] = {{"rsp", "rbp", "rbx"},
                                             {"sp", "x29", "x19"}};
    return fmt::format("[{}{:+}]", Registers[IsAArch64][P.Register], P.Offset);
  }

  static std::string describeRuns(ByteReader In) {
    Words Runs;
    while (!In.atEnd()) {
      const sp_run Run = readMapRun(In);
      Runs.push_back(Run.count == 1
                         ? fmt::format("{} +{}", kindName(Run.kind), Run.offset)
                         : fmt::format("{} x {} +{} every {}", Run.count,
                                       kindName(Run.kind), Run.offset,
                                       Run.stride));
    }
    return "{" + join(Runs, "; ") + "}";
  }

  std::string describe(const MapRoot &Root) const {
    const std::string At = describe(Root.At);
    switch (Root.Form) {
    case MapRoot::Derived:
      return fmt::format("derived {} from {}", At, describe(Root.Base));
    case MapRoot::Region:
      return fmt::format("region {} {}", At, describeRuns(Root.runs()));
    case MapRoot::SharedRegion:
      return fmt::format("shared region {} {}", At, describeRuns(Root.runs()));
    case MapRoot::Chain:
      return "chain " + At;
    case MapRoot::Mark:
      return "mark " + At;
    case MapRoot::Pin:
      return "pin " + At;
    case MapRoot::Pins:
      return fmt::format("pins from {} to {}", describe(Root.Base), At);
    default:
      return fmt::format("{} {}", kindName(Root.At.Kind), At);
    }
  }

  std::unordered_map<uint64_t, std::string> Names;
  bool IsAArch64;
  uint64_t Start = 0;
  std::vector<MapRoot> Roots;
  Words Live;
  bool InRecord = false, IsSite = false;
};

} // namespace

int runMaps(const Words &Args) {
  if (Args.size() == 1 && (Args[0] == "--help" || Args[0] == "-h")) {
    fmt::print("{}", Usage);
    return 0;
  }
  if (Args.size() != 1)
    fail("give one program or shared library: seedpoint maps BINARY");
  const std::string &Path = Args[0];
  const ElfFile File(Path);
  const std::vector<ElfFile::Section> Sections =
      File.sectionsNamed(SP_MAPS_SECTION);
  if (Sections.empty())
    fail("'{}' has no Seedpoint stack maps (section " SP_MAPS_SECTION "). It "
         "was not built with 'seedpoint cc', or nothing in it can collect",
         Path);

  MapPrinter Printer(File);
  uint64_t FunctionCount = 0, ByteCount = 0;
  for (const ElfFile::Section &Section : Sections) {
    const std::string_view Bytes = Section.Bytes;
    MapReader Reader(MapFormat::Seedpoint, Bytes.data(), Bytes.size(),
                     Section.Address);
    std::vector<MappedFunction> Functions;
    for (MappedFunction Function; Reader.next(Function);)
      Functions.push_back(Function);
    if (Reader.error())
      fail("'{}' has a corrupt stack map at {:#x}: {}", Path,
           Section.Address + Reader.errorOffset(), Reader.error());
    std::ranges::sort(Functions, {}, &MappedFunction::Start);
    for (const MappedFunction &Function : Functions)
      Printer.print(Function);
    FunctionCount += Functions.size();
    ByteCount += Bytes.size();
  }
  fmt::print("{}, {} ({}), {}\n", counted(FunctionCount, "function"),
             counted(Printer.Records, "record"),
             counted(Printer.Sites, "safepoint"), counted(ByteCount, "byte"));
  return 0;
}

} // namespace seedpoint::tool
