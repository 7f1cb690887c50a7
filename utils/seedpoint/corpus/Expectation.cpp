#include "corpus/Expectation.h"

#include "support/Error.h"

#include <algorithm>

namespace seedpoint::tool {

/// What follows the line's first "// expect" that is a known kind.
static std::optional<std::pair<std::string_view, std::string_view>>
findComment(std::string_view Line) {
  constexpr std::string_view Kinds[] = {
      "expect:", "expect exit:", "expect stderr:", "expect runtime error:"};
  for (size_t At = 0; (At = Line.find("//")) != std::string_view::npos;) {
    Line.remove_prefix(At + 2);
    Line.remove_prefix(std::min(Line.find_first_not_of(" \t/"), Line.size()));
    for (const std::string_view Kind : Kinds) {
      if (Line.starts_with(Kind)) {
        Line.remove_prefix(Kind.size());
        // One space separates; any more are the output's own.
        const bool Space = Line.starts_with(' ') || Line.starts_with('\t');
        return {{Kind, trimRight(Line.substr(Space))}};
      }
    }
  }
  return std::nullopt;
}

Expectation Expectation::fromComments(std::string_view Source) {
  Expectation E;
  size_t Number = 0;
  for (const std::string_view Line : splitLines(Source)) {
    ++Number;
    const auto Comment = findComment(Line);
    if (!Comment)
      continue;
    const auto [Kind, Text] = *Comment;
    if (!E.Output)
      E.Output.emplace();
    if (Kind == "expect:") {
      E.Output->emplace_back(Text);
    } else if (Kind == "expect exit:") {
      const auto Code = parseDecimal(trim(Text));
      if (!Code || *Code > 255)
        fail("line {}: '{}' is not an exit status from 0 to 255", Number, Text);
      E.ExitCode = *Code;
    } else {
      E.Errors.emplace_back(Text);
      E.MustFail |= Kind == "expect runtime error:";
    }
  }
  if (E.Output && !E.MustFail && !E.ExitCode)
    E.ExitCode = 0;
  return E;
}

std::string describeDifference(const std::vector<std::string_view> &Expected,
                               const std::vector<std::string_view> &Actual) {
  const auto [Want, Got] = std::mismatch(Expected.begin(), Expected.end(),
                                         Actual.begin(), Actual.end());
  if (Want == Expected.end() && Got == Actual.end())
    return "";
  const auto Show = [](auto Line, auto End) {
    return Line == End ? "the end of the output"
                       : "'" + firstBytes(*Line, 200) + "'";
  };
  return fmt::format("output line {}: expected {}, got {}",
                     Want - Expected.begin() + 1, Show(Want, Expected.end()),
                     Show(Got, Actual.end()));
}

/// The first word that labels a message as engines do, such as "TypeError:", or
/// "". A type that a message or a file's name only mentions is no label.
static std::string_view firstErrorLabel(std::string_view Text,
                                        std::string_view Wanted) {
  const auto InWord = [](unsigned char C) { return std::isalnum(C); };
  for (const std::string_view Line : splitLines(Text)) {
    for (auto End = Line.begin(); End != Line.end();) {
      const auto Begin = std::find_if(End, Line.end(), InWord);
      End = std::find_if_not(Begin, Line.end(), InWord);
      const std::string_view Word(Begin, End);
      const std::string_view Rest = trim({End, Line.end()});
      if ((Word == Wanted || Word.ends_with("Error")) &&
          (Rest.empty() || contains(":{]", Rest.substr(0, 1))))
        return Word;
    }
  }
  return "";
}

std::string Expectation::check(int Code, std::string_view Out,
                               std::string_view Err) const {
  if (!Thrown.empty()) {
    if (Code == 0)
      return fmt::format("expected an uncaught {}, got exit status 0", Thrown);
    // The harness's $DONOTEVALUATE throws this.
    constexpr std::string_view Ran = "This statement should not be evaluated";
    if (ThrownEarly && (contains(Err, Ran) || contains(Out, Ran)))
      return fmt::format("expected {} before evaluation, but the file ran",
                         Thrown);
    std::string_view Label = firstErrorLabel(Err, Thrown);
    if (Label.empty())
      Label = firstErrorLabel(Out, Thrown);
    if (Label != Thrown)
      return fmt::format("expected an uncaught {}, got {}", Thrown,
                         Label.empty() ? "another error" : Label);
  }
  if (MustFail && Code == 0)
    return "expected an error, got exit status 0";
  if (ExitCode && Code != *ExitCode)
    return fmt::format("expected exit status {}, got {}", *ExitCode, Code);

  auto Lines = splitLines(Out);
  for (std::string_view &Line : Lines)
    Line = trimRight(Line);
  if (Async) {
    for (const std::string_view Line : Lines)
      if (Line.starts_with("Test262:AsyncTestFailure"))
        return firstBytes(Line, 200);
    if (!std::count(Lines.begin(), Lines.end(), "Test262:AsyncTestComplete"))
      return "expected the line 'Test262:AsyncTestComplete'";
    std::erase(Lines, "Test262:AsyncTestComplete");
  }
  for (const std::string &Part : Errors)
    if (!contains(Err, Part))
      return fmt::format("expected '{}' in standard error", Part);
  return Output ? describeDifference({Output->begin(), Output->end()}, Lines)
                : "";
}

} // namespace seedpoint::tool
