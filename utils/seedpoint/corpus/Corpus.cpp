#include "corpus/Corpus.h"

#include "support/Error.h"
#include "support/Files.h"

#include <algorithm>
#include <filesystem>

#include <fnmatch.h>
#include <regex.h>

namespace fs = std::filesystem;

namespace seedpoint::tool {
namespace {

class Filter {
public:
  explicit Filter(const Words &Patterns) {
    const std::string Any = join(Patterns, "|");
    if (const int Code =
            regcomp(&Compiled, Any.c_str(), REG_EXTENDED | REG_NOSUB)) {
      char Reason[128];
      regerror(Code, &Compiled, Reason, sizeof Reason);
      fail("--filter '{}' is not a regular expression: {}", Any, Reason);
    }
  }
  Filter(const Filter &) = delete;
  ~Filter() { regfree(&Compiled); }

  bool accepts(const std::string &Name) const {
    return regexec(&Compiled, Name.c_str(), 0, nullptr, 0) == 0;
  }

private:
  regex_t Compiled;
};

/// A pattern with no slash is for the file's name alone. Otherwise it is for
/// the whole path, and `**` stands for any number of folders.
bool matchesGlob(const std::string &Glob, const std::string &Name) {
  const auto Parts = split(Name, '/');
  // Whether the pattern so far matches the first I parts.
  std::vector<bool> Matches(Parts.size() + 1, !contains(Glob, "/"));
  Matches[0] = true;
  for (const std::string_view Step : split(Glob, '/')) {
    if (Step == ".")
      continue;
    std::vector<bool> Next(Matches.size(), Step == "**" && Matches[0]);
    for (size_t I = 1; I < Next.size(); ++I)
      Next[I] = Step == "**"
                    ? Matches[I] || Next[I - 1]
                    : Matches[I - 1] &&
                          fnmatch(std::string(Step).c_str(),
                                  std::string(Parts[I - 1]).c_str(), 0) == 0;
    Matches = std::move(Next);
  }
  return Matches.back();
}

/// A pattern that matches a folder leaves out all that it holds.
bool excludes(std::string Pattern, const std::string &Name) {
  while (Pattern.size() > 1 && Pattern.ends_with('/'))
    Pattern.pop_back();
  for (fs::path Path = Name; !Path.empty(); Path = Path.parent_path())
    if (matchesGlob(Pattern, Path))
      return true;
  return false;
}

/// Test262 keeps the modules that its tests import under such names. A file
/// that says what it expects is a test, whatever its name.
bool isFixture(const CorpusOptions &Options, const Case &File) {
  if (Options.Harness.empty() ||
      !contains(fs::path(File.Name).filename().native(), "_FIXTURE"))
    return false;
  try {
    const std::string Source = readFile(File.Path, MaxCorpusFileBytes);
    return !contains(Source, "/*---") &&
           !Expectation::fromComments(Source).Output;
  } catch (const std::runtime_error &) {
    // Taken for a test, it is reported with its error.
    return false;
  }
}

Words firstFew(Words All) {
  constexpr size_t MostListed = 10;
  if (const size_t Count = All.size(); Count > MostListed) {
    All.resize(MostListed);
    All.push_back(fmt::format("{} more", Count - MostListed));
  }
  return All;
}

/// The files below a folder, by name. Hidden ones are left out.
std::vector<Case> findFiles(const std::string &Folder, const Words &LeftOut) {
  if (std::error_code Ignored; !fs::is_directory(Folder, Ignored))
    fail("'{}' is not a folder", Folder);
  const fs::path Root = fs::canonical(Folder);
  std::set<fs::path> Excluded;
  for (const std::string &Path : LeftOut)
    if (!Path.empty())
      Excluded.insert(fs::weakly_canonical(fs::absolute(Path)));

  std::vector<Case> Files;
  for (fs::recursive_directory_iterator It(Root), End; It != End; ++It) {
    if (It->path().filename().native().starts_with('.') ||
        Excluded.contains(It->path())) {
      It.disable_recursion_pending();
    } else if (std::error_code Ignored; It->is_regular_file(Ignored)) {
      const fs::path Name = It->path().lexically_relative(Root);
      Case &File = Files.emplace_back();
      File.Name = printable(Name.native());
      // A path must not look like an option to the program.
      File.Path = fs::path(Folder.starts_with('-') ? "." : "") / Folder / Name;
    }
  }
  std::sort(Files.begin(), Files.end(),
            [](const Case &A, const Case &B) { return A.Name < B.Name; });
  return Files;
}

} // namespace

Corpus loadCorpus(const CorpusOptions &Options, const Shard &Part,
                  const Words &Outputs) {
  const Filter Wanted(Options.Filters);
  Hasher Hash;
  if (!Options.Host.empty())
    Hash.add(hashFile(Options.Host));
  if (!Options.Harness.empty())
    for (const Case &File : findFiles(Options.Harness, Outputs))
      Hash.add(File.Name + hashFile(File.Path));

  Words LeftOut = Outputs;
  LeftOut.insert(LeftOut.end(), {Options.Harness, Options.Host});
  Corpus Result;
  Words Fixtures, Misspelt, Unused = Options.Excluded;
  for (Case &File : findFiles(Options.Folder, LeftOut)) {
    const auto Excludes = [&](const std::string &Pattern) {
      return excludes(Pattern, File.Name);
    };
    std::erase_if(Unused, Excludes);
    const auto Matches = [&](const std::string &Glob) {
      return matchesGlob(Glob, File.Name);
    };
    if (!Options.Globs.empty() &&
        std::none_of(Options.Globs.begin(), Options.Globs.end(), Matches))
      continue;
    if (isFixture(Options, File)) {
      Fixtures.push_back(File.Name);
      continue;
    }

    const bool Ours = Part.owns(File.Name);
    std::string Source;
    try {
      if (std::ranges::any_of(Options.Excluded, Excludes))
        File.Settled = {Verdict::Skip, "left out by --exclude"};
      else if (Wanted.accepts(File.Name))
        Source = readFile(File.Path, MaxCorpusFileBytes);
      else
        File.Settled = {Verdict::Skip, "left out by --filter"};
    } catch (const std::runtime_error &E) {
      File.Settled = {Verdict::Infra, "unreadable file", File.Name, E.what()};
    }
    Hash.add(fmt::format("{}/{}/", File.Name, Source.size()));
    Hash.add(Source);
    for (const std::string &Comment : Expectation::findMisspelt(Source))
      Misspelt.push_back(fmt::format("{}:{}", File.Name, Comment));
    if (!Ours && Result.HasRuns)
      continue;
    for (Case &Each : readCases(Options, std::move(File), Source)) {
      Result.HasRuns |= !Each.isSkipped();
      if (Ours)
        Result.Cases.push_back(std::move(Each));
    }
  }
  if (!Fixtures.empty())
    Result.Notes.push_back(fmt::format("not run, as Test262's {}: {}",
                                       counted(Fixtures.size(), "fixture"),
                                       join(firstFew(Fixtures), ", ")));
  for (const std::string &Each : firstFew(Misspelt))
    Result.Notes.push_back("not understood as an expectation: " +
                           printable(Each));
  for (const std::string &Pattern : Unused)
    Result.Notes.push_back(
        fmt::format("--exclude '{}' matches no path within the corpus",
                    printable(Pattern)));
  Result.Hash = Hash.hex();
  return Result;
}

} // namespace seedpoint::tool
