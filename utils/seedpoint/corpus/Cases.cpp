// Follows Test262's INTERPRETING.md: which variants a file has, what is
// evaluated before it and in which order, and what counts as passing.

#include "corpus/Corpus.h"

#include "corpus/FrontMatter.h"
#include "corpus/Imports.h"
#include "support/Error.h"
#include "support/Files.h"
#include "support/Shell.h"

#include <algorithm>
#include <filesystem>

namespace fs = std::filesystem;

namespace seedpoint::tool {

static Words findPrelude(const CorpusOptions &Options,
                         const FrontMatter &Matter) {
  if (Matter.has("raw"))
    return {};
  Words Prelude;
  if (!Options.Host.empty())
    Prelude.push_back(Options.Host);
  if (Options.Harness.empty()) {
    if (!Matter.Includes.empty())
      fail("it includes '{}', so it needs --harness DIR", Matter.Includes[0]);
    return Prelude;
  }
  Words Names = {"assert.js", "sta.js"};
  if (Matter.has("async"))
    Names.emplace_back("doneprintHandle.js");
  Names.insert(Names.end(), Matter.Includes.begin(), Matter.Includes.end());
  for (const std::string &Name : Names) {
    const fs::path Inside = fs::path(Name).lexically_normal();
    const std::string Path = Options.Harness / Inside;
    if (std::error_code Ignored; Inside.is_absolute() ||
                                 *Inside.begin() == ".." ||
                                 !fs::is_regular_file(Path, Ignored))
      fail("it needs '{}', which is not in '{}'", Name, Options.Harness);
    if (std::find(Prelude.begin(), Prelude.end(), Path) == Prelude.end())
      Prelude.push_back(Path);
  }
  return Prelude;
}

static std::vector<Case> applyFrontMatter(const CorpusOptions &Options, Case C,
                                          const FrontMatter &Matter) {
  for (const std::string &Feature : Options.SkipFeatures) {
    if (Matter.has(Feature) ||
        std::count(Matter.Features.begin(), Matter.Features.end(), Feature)) {
      C.Settled = {Verdict::Skip, "needs " + Feature};
      return {C};
    }
  }
  C.Prelude = findPrelude(Options, Matter);
  C.Module = Matter.has("module");
  C.OutputVaries = Matter.has("non-deterministic");
  if (Matter.NegativeType.empty()) {
    if (!C.Expected.expectsFailure())
      C.Expected.ExitCode = 0;
    C.Expected.Async = Matter.has("async");
  } else {
    C.Expected.ExitCode.reset();
    C.Expected.MustFail = true;
    C.Expected.Thrown = Matter.NegativeType;
    C.Expected.ThrownEarly = Matter.NegativePhase != "runtime";
  }
  if (C.Module || Matter.has("raw") || Matter.has("noStrict"))
    return {C};
  Case Sloppy = C;
  C.Strict = true;
  if (Matter.has("onlyStrict"))
    return {C};
  Sloppy.Variant = "sloppy";
  C.Variant = "strict";
  return {Sloppy, C};
}

std::vector<Case> readCases(const CorpusOptions &Options, Case File,
                            std::string_view Source) {
  if (File.Settled)
    return {File};
  const char *Cause = "broken expectation";
  try {
    File.Expected = Expectation::fromComments(Source);
    Cause = "broken front matter";
    const auto Matter = FrontMatter::parse(
        Source, File.Name.ends_with(".js") || File.Name.ends_with(".mjs"));
    if (Matter)
      return applyFrontMatter(Options, File, *Matter);
  } catch (const std::runtime_error &E) {
    File.Settled = {Verdict::Fail, Cause, File.Name,
                    fmt::format("{}: {}", File.Name, E.what()), true};
  }
  return {File};
}

std::string compose(const Case &C, const std::string &Folder,
                    const std::string &FolderWord) {
  std::string Text;
  Words Steps;
  if (C.Strict) {
    Text = "\"use strict\";\n";
    Steps.emplace_back("echo '\"use strict\";'");
  }
  const auto Append = [&](const std::string &Path) {
    const std::string Part = readFile(Path, MaxCorpusFileBytes);
    Text += withoutByteOrderMark(Part);
    Steps.push_back(
        (Part.starts_with(ByteOrderMark) ? "tail -c +4 <" : "cat <") +
        shellQuote(Path));
  };
  for (const std::string &Path : C.Prelude) {
    Append(Path);
    // The file may end in a comment with no newline.
    Text += '\n';
    Steps.emplace_back("echo");
  }
  const size_t OwnText = Text.size();
  Append(C.Path);

  const fs::path Source = C.Path;
  std::string Script;
  // Imports name files beside the test, so its copy needs those neighbours.
  if (C.Module || Text.find("import", OwnText) != std::string::npos) {
    const fs::path Home = fs::absolute(Source.parent_path());
    const auto Names =
        findImports(Source, std::string_view(Text).substr(OwnText));
    for (const std::string &Name : Names ? *Names : listNeighbours(Source)) {
      fs::create_symlink(Home / Name, fs::path(Folder) / Name);
      if (Names)
        Script += fmt::format(R"sh(ln -s "$(realpath -- {})"/{} {} && )sh",
                              shellQuote(Source.parent_path().native()),
                              shellQuote(Name), FolderWord);
    }
    if (!Names)
      Script = fmt::format(
          R"sh(ln -s "$(realpath -- {0})"/* {1} && rm {1}/{2} && )sh",
          shellQuote(Source.parent_path().native()), FolderWord,
          shellQuote(Source.filename().native()));
  }
  writeFile(Folder / Source.filename(), Text);
  return fmt::format("{}{{ {}; }} >{}/{}", Script, join(Steps, "; "),
                     FolderWord, shellQuote(Source.filename().native()));
}

} // namespace seedpoint::tool
