// A line table cuts code into rows with one innermost line each. That is
// not enough, since a call that was inlined leaves no row of its own, so the
// symbolizer gives the whole inlined stack of each row.

#include "shrink/Lines.h"

#include "supervise/Symbolizer.h"
#include "support/ElfFile.h"
#include "support/Error.h"

#include <algorithm>
#include <filesystem>

namespace fs = std::filesystem;

namespace seedpoint::tool {
namespace {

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
    const auto Rows = ElfFile(Image).lineTableRows(fileName(File));
    std::vector<uint64_t> Begins(Rows.size());
    std::ranges::transform(Rows, Begins.begin(), &ElfFile::Range::Begin);
    const std::vector<SourceFrames> Stacks = symbolize(Image, Begins);
    for (size_t I = 0; I < Stacks.size(); ++I)
      if (std::any_of(Stacks[I].begin(), Stacks[I].end(), IsWanted))
        Ranges.push_back(
            fmt::format("{}{:#x}-{:#x}:{}",
                        &Image == Images.data() ? "" : fileName(Image) + "+",
                        Rows[I].Begin, Rows[I].End, Kind));
  }
  return Ranges;
}

} // namespace seedpoint::tool
