#include "corpus/FrontMatter.h"

#include "support/Error.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace seedpoint::tool {

static constexpr size_t MaxBytes = 1 << 20;
static constexpr std::string_view Opening = "/*---";
static constexpr std::string_view Closing = "---*/";

template <class Range>
static bool isAmong(std::string_view Word, const Range &Known) {
  return std::find(std::begin(Known), std::end(Known), Word) != std::end(Known);
}

/// Where the YAML starts. Banner comments open in the same way, but go on with
/// more dashes or, in other languages, with a title.
static size_t findStart(std::string_view Source, bool JavaScript) {
  for (size_t At = 0;
       (At = Source.find(Opening, At)) != std::string_view::npos;) {
    At += Opening.size();
    const size_t Next = Source.find_first_not_of(" \t", At);
    if (Next == std::string_view::npos || Source[Next] == '\n' ||
        Source[Next] == '\r' || (JavaScript && Source[Next] != '-'))
      return At;
  }
  return std::string_view::npos;
}

static Words readNames(const YAML::Node &Root, const char *Key) {
  const YAML::Node List = Root[Key];
  if (!List || List.IsNull())
    return {};
  if (!List.IsSequence())
    fail("'{}' must be a list", Key);
  Words Names;
  for (const YAML::Node &Item : List) {
    if (!Item.IsScalar() || Item.Scalar().empty())
      fail("'{}' must be a list of names", Key);
    Names.push_back(Item.Scalar());
  }
  return Names;
}

static void readNegative(const YAML::Node &Negative, FrontMatter &Into) {
  const auto Read = [&](const char *Key) {
    if (!Negative.IsMap() || !Negative[Key] || !Negative[Key].IsScalar() ||
        Negative[Key].Scalar().empty())
      fail("'negative' needs a '{}'", Key);
    return Negative[Key].Scalar();
  };
  Into.NegativePhase = Read("phase");
  Into.NegativeType = Read("type");
  // Older releases of the suite also have "early".
  constexpr const char *Phases[] = {"parse", "early", "resolution", "runtime"};
  if (!isAmong(Into.NegativePhase, Phases))
    fail("the phase '{}' is not parse, resolution or runtime",
         Into.NegativePhase);
}

static void checkFlags(const FrontMatter &Matter) {
  constexpr const char *Known[] = {
      "onlyStrict", "noStrict",        "module",         "raw",
      "async",      "CanBlockIsFalse", "CanBlockIsTrue", "non-deterministic",
      "generated"};
  for (const std::string &Flag : Matter.Flags)
    if (!isAmong(Flag, Known))
      fail("the flag '{}' is unknown", Flag);
  for (const char *Other : {"noStrict", "raw"})
    if (Matter.has("onlyStrict") && Matter.has(Other))
      fail("the flags 'onlyStrict' and '{}' contradict each other", Other);
}

std::optional<FrontMatter> FrontMatter::parse(std::string_view Source,
                                              bool JavaScript) {
  const size_t Start = findStart(Source, JavaScript);
  if (Start == std::string_view::npos)
    return std::nullopt;
  const size_t End = Source.find(Closing, Start);
  if (End == std::string_view::npos)
    fail("'{}' has no closing '{}'", Opening, Closing);
  if (End - Start > MaxBytes)
    fail("it is larger than the limit of {} MiB", MaxBytes >> 20);

  // Blank lines stand for the text above, so that errors give the file's lines.
  std::string Yaml(splitLines(Source.substr(0, Start)).size() - 1, '\n');
  for (const std::string_view Line :
       splitLines(Source.substr(Start, End - Start)))
    Yaml.append(Line) += '\n';
  const YAML::Node Root = YAML::Load(Yaml);
  FrontMatter Matter;
  if (Root.IsNull())
    return Matter;
  if (!Root.IsMap())
    fail("it is not a YAML mapping");
  Matter.Includes = readNames(Root, "includes");
  Matter.Flags = readNames(Root, "flags");
  Matter.Features = readNames(Root, "features");
  if (Root["negative"])
    readNegative(Root["negative"], Matter);
  checkFlags(Matter);
  return Matter;
}

bool FrontMatter::has(std::string_view Flag) const {
  return isAmong(Flag, Flags);
}

} // namespace seedpoint::tool
