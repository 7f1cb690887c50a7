// A line table cuts code into stretches with one innermost line each. That is
// not enough, since a call that was inlined leaves no row of its own, so the
// symbolizer gives the whole inlined stack of each stretch.

#include "shrink/Lines.h"

#include "supervise/Symbolizer.h"
#include "supervise/Watch.h"
#include "support/Error.h"

#include <algorithm>
#include <filesystem>

namespace fs = std::filesystem;

namespace seedpoint::tool {
namespace {

struct Stretches {
  std::vector<uint64_t> Begins;
  std::vector<uint64_t> Ends;
};

/// The stretches of every line table that names a file of this name.
Stretches readLineTables(const std::string &Image, const std::string &Name) {
  const Observed Dump =
      execute({llvmTool("llvm-dwarfdump"), "--debug-line", Image}, {},
              openToRead("/dev/null"),
              {.Seconds = 600, .OutputBytes = size_t(4) << 30});
  // The dump escapes bytes outside ASCII, so a name is sought by its plain end.
  const auto Plain = std::find_if(Name.rbegin(), Name.rend(), [](char C) {
    return C < ' ' || C > '~' || C == '"' || C == '\\';
  });
  const std::string Ending = std::string(Plain.base(), Name.end()) + "\"";

  Stretches Found;
  bool Wanted = false;
  constexpr uint64_t NoRow = UINT64_MAX;
  uint64_t Previous = NoRow;
  for (const std::string_view Line : splitLines(Dump.Out.Head)) {
    if (Line.starts_with("debug_line[")) {
      Wanted = false;
    } else if (!Line.starts_with("0x")) {
      Wanted |= Line.ends_with(Ending);
    } else if (Wanted) {
      const uint64_t Address = std::stoull(std::string(Line), nullptr, 16);
      if (Previous < Address) {
        Found.Begins.push_back(Previous);
        Found.Ends.push_back(Address);
      }
      Previous = contains(Line, "end_sequence") ? NoRow : Address;
    }
  }
  return Found;
}

/// The user may give the end of the path, or any path to the same file.
bool isSameFile(const std::string &Recorded, const fs::path &Given) {
  const std::string Path = fs::path(Recorded).lexically_normal();
  const std::string End = Given.lexically_normal();
  std::error_code Ignored;
  return Path == End || Path.ends_with("/" + End) ||
         fs::equivalent(Path, Given, Ignored);
}

} // namespace

Words findCodeAt(const std::string &Line, const Words &Images,
                 std::string_view Kind) {
  const size_t Colon = Line.rfind(':');
  const std::string File = Line.substr(0, Colon);
  const uint64_t Number = parseDecimal(Line.substr(Colon + 1)).value_or(0);
  if (Colon == std::string::npos || File.empty() || Number == 0)
    fail("'{}' is not a source line: expected FILE:LINE", Line);
  const auto IsWanted = [&](const SourceFrame &Frame) {
    return Frame.Line == Number && isSameFile(Frame.File, File);
  };

  Words Ranges;
  for (const std::string &Image : Images) {
    if (isSystemImage(Image))
      continue;
    const Stretches Code = readLineTables(Image, fileName(File));
    const std::vector<SourceFrames> Stacks = symbolize(Image, Code.Begins);
    for (size_t I = 0; I < Stacks.size(); ++I)
      if (std::any_of(Stacks[I].begin(), Stacks[I].end(), IsWanted))
        Ranges.push_back(
            fmt::format("{}{:#x}-{:#x}:{}",
                        &Image == Images.data() ? "" : fileName(Image) + "+",
                        Code.Begins[I], Code.Ends[I], Kind));
  }
  return Ranges;
}

} // namespace seedpoint::tool
