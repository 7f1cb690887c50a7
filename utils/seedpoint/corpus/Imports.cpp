#include "corpus/Imports.h"

#include "corpus/Corpus.h"
#include "support/Files.h"

#include <climits>

namespace fs = std::filesystem;

namespace seedpoint::tool {

static constexpr std::string_view Quotes = "'\"`";

/// Whether some import(...), import.source(...) or importValue(...) is given
/// anything but one plain string.
static bool computesName(std::string_view Text) {
  for (size_t At = 0; (At = Text.find("import")) != Text.npos;) {
    Text.remove_prefix(At + 6);
    const size_t Next = Text.find_first_not_of("abcdefghijklmnopqrstuvwxyzV.");
    const size_t Open = Text.find_first_not_of(" \t\r\n", Next);
    if (Open == Text.npos || Text[Open] != '(')
      continue;
    const size_t Quote = Text.find_first_not_of(" \t\r\n", Open + 1);
    if (Quote == Text.npos || (Text[Quote] != '\'' && Text[Quote] != '"'))
      return true;
    const size_t Close = Text.find_first_of("'\"\\", Quote + 1);
    if (Close == Text.npos || Text.substr(Close + 1).find_first_of("),") != 0)
      return true;
  }
  return false;
}

std::optional<std::set<std::string>> findImports(const fs::path &Test,
                                                 std::string_view Text) {
  const fs::path Home = Test.parent_path();
  std::set<std::string> Tried = {Test.filename()}, Found;
  for (Words Pending = {std::string(Text)}; !Pending.empty();) {
    const std::string Source = std::move(Pending.back());
    Pending.pop_back();
    if (computesName(Source))
      return std::nullopt;
    // Any quote may open a string, since one in a comment has no partner.
    for (size_t At = 0; (At = Source.find_first_of(Quotes, At)) != Source.npos;
         ++At) {
      const std::string_view Rest =
          std::string_view(Source).substr(At + 1, NAME_MAX + 3);
      std::string_view Name = Rest.substr(0, Rest.find(Source[At]));
      if (Name.size() == Rest.size() || Name.find_first_of("\r\n") != Name.npos)
        continue;
      const bool IsRelative = Name.starts_with("./");
      Name.remove_prefix(IsRelative ? 2 : 0);
      std::error_code Ignored;
      if (Name.empty() || !Tried.emplace(Name).second)
        continue;
      // An escape, a query or an ending that the engine adds may hide the file.
      if (contains(Name, "/") || !fs::is_regular_file(Home / Name, Ignored)) {
        if (IsRelative || (Name[0] != '/' && Name[0] != '.' &&
                           fs::exists(Home / Name, Ignored)))
          return std::nullopt;
        continue;
      }
      Found.emplace(Name);
      Pending.push_back(readFile(Home / Name, MaxCorpusFileBytes));
    }
  }
  return Found;
}

std::set<std::string> listNeighbours(const fs::path &Test) {
  std::set<std::string> Names;
  for (const fs::directory_entry &Entry :
       fs::directory_iterator(Test.parent_path()))
    Names.insert(Entry.path().filename());
  Names.erase(Test.filename());
  return Names;
}

} // namespace seedpoint::tool
