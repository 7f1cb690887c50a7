#include "corpus/Expectation.h"

#include "support/Error.h"

#include <algorithm>

namespace seedpoint::tool {

/// Calls `Visit` with the text after each "//" of a line, until it returns
/// true.
template <class Function>
static bool anyComment(std::string_view Line, Function Visit) {
  for (size_t At = 0; (At = Line.find("//")) != std::string_view::npos;) {
    Line.remove_prefix(At + 2);
    Line.remove_prefix(std::min(Line.find_first_not_of(" \t/"), Line.size()));
    if (Visit(Line))
      return true;
  }
  return false;
}

/// No kind of expectation is nearly this long, with its colon.
static constexpr size_t LongestKind = 32;

/// What follows the line's first "// expect" that is a known kind.
static std::optional<std::pair<std::string_view, std::string_view>>
findComment(std::string_view Line) {
  static constexpr std::string_view Kinds[] = {
      "expect:", "expect exit:", "expect stderr:", "expect runtime error:"};
  std::optional<std::pair<std::string_view, std::string_view>> Found;
  anyComment(Line, [&](std::string_view Text) {
    const std::string Start = lowerCase(Text.substr(0, LongestKind));
    for (const std::string_view Kind : Kinds) {
      if (Start.starts_with(Kind)) {
        Text.remove_prefix(Kind.size());
        // One space separates; any more are the output's own.
        const bool Space = Text.starts_with(' ') || Text.starts_with('\t');
        Found = {Kind, trimRight(Text.substr(Space))};
        break;
      }
    }
    return Found.has_value();
  });
  return Found;
}

/// Whether adding, dropping or changing that many letters makes one the other.
static bool isWithinEdits(std::string_view A, std::string_view B,
                          unsigned Edits) {
  while (!A.empty() && !B.empty() && A[0] == B[0]) {
    A.remove_prefix(1);
    B.remove_prefix(1);
  }
  if (A.empty() || B.empty())
    return A.size() + B.size() <= Edits;
  return Edits && (isWithinEdits(A.substr(1), B, Edits - 1) ||
                   isWithinEdits(A, B.substr(1), Edits - 1) ||
                   isWithinEdits(A.substr(1), B.substr(1), Edits - 1));
}

/// Prose may start with such a word too, so it needs a colon soon after, or
/// must be "expect" itself and be short.
static bool looksLikeExpectation(std::string_view Text) {
  const std::string Start = lowerCase(Text.substr(0, LongestKind));
  const std::string Word =
      Start.substr(0, Start.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  const size_t Colon = Start.find(':');
  if (Colon == std::string::npos)
    return Word == "expect" && Text.size() < LongestKind;
  const auto Spaces = std::count(Start.begin(), Start.begin() + Colon, ' ');
  return Spaces <= 3 &&
         (Word.starts_with("expect") || isWithinEdits(Word, "expect", 2));
}

Words Expectation::findMisspelt(std::string_view Source) {
  Words Found;
  size_t Number = 0;
  for (const std::string_view Line : splitLines(Source)) {
    ++Number;
    if (!findComment(Line))
      anyComment(Line, [&](std::string_view Text) {
        if (!looksLikeExpectation(Text))
          return false;
        Found.push_back(fmt::format("{}: // {}", Number, firstBytes(Text, 60)));
        return true;
      });
  }
  return Found;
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
    // The harness's own error is no Error and has no name, so an engine may
    // print it as a bare object. It prints the name of any that is built in.
    if (Label != Thrown && !(Label.empty() && Thrown == "Test262Error"))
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
