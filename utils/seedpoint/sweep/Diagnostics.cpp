#include "sweep/Diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace seedpoint::tool {
namespace {

using Lines = std::span<const std::string_view>;
constexpr size_t NotFound = std::string_view::npos;
constexpr size_t MostDiagnostics = 200, MostStacks = 4, MostFrames = 256;
constexpr size_t MessageBytes = 300;

/// Takes the text up to a separator, and the separator. Takes nothing if there
/// is none.
std::optional<std::string_view> takeUntil(std::string_view &Text,
                                          std::string_view Separator) {
  const size_t At = Text.find(Separator);
  if (At == NotFound)
    return std::nullopt;
  const std::string_view Before = Text.substr(0, At);
  Text.remove_prefix(At + Separator.size());
  return Before;
}

std::string_view before(std::string_view Text,
                        std::initializer_list<std::string_view> Ends) {
  for (const std::string_view End : Ends)
    Text = Text.substr(0, Text.find(End));
  return trim(Text);
}

std::string withoutColour(std::string_view Text) {
  std::string Plain;
  while (const auto Before = takeUntil(Text, "\033[")) {
    Plain += *Before;
    Text.remove_prefix(
        std::min(Text.find_first_not_of("0123456789;"), Text.size()));
    Text.remove_prefix(Text.starts_with('m'));
  }
  return Plain.append(Text);
}

/// Reads FILE:LINE or FILE:LINE:COLUMN.
bool readLocation(std::string_view Text, SourceFrame &Into) {
  uint64_t Line = 0;
  for (int Part = 0; Part < 2; ++Part) {
    const size_t Colon = Text.rfind(':');
    const auto Number =
        Colon == NotFound ? std::nullopt : parseDecimal(Text.substr(Colon + 1));
    if (!Number)
      break;
    Line = *Number;
    Text = Text.substr(0, Colon);
  }
  if (!Line || Text.empty())
    return false;
  Into.File = Text;
  Into.Line = Line;
  return true;
}

/// A sanitizer's "#1 0x55d in main /src/vm.c:6:3 (/bin/vm+0x12f4) (BuildId:
/// 5e)", where any part after the number may be missing.
std::optional<SourceFrame> readFrame(std::string_view Text) {
  const auto Prefix = takeUntil(Text, " #");
  const auto Number = takeUntil(Text, " ");
  if (!Prefix || !Number || !parseDecimal(*Number))
    return std::nullopt;
  if (Text.starts_with("0x"))
    Text.remove_prefix(std::min(Text.find(' '), Text.size()));
  if (Text.starts_with(" in "))
    Text.remove_prefix(4);
  Text = before(Text, {" (BuildId: "});

  SourceFrame Frame;
  if (const size_t Offset = Text.rfind("+0x");
      Offset != NotFound && Text.ends_with(')')) {
    size_t Open = Text.rfind(" (/", Offset);
    Open = Open == NotFound
               ? Text.starts_with('(') ? 0 : Text.rfind('(', Offset)
               : Open + 1;
    if (Open != NotFound) {
      Frame.Address = Text.substr(Open + 1, Text.size() - Open - 2);
      Text = trim(Text.substr(0, Open));
    }
  }
  // Both a C++ function and a path may have spaces.
  size_t Space = Text.find(" /");
  if (Space == NotFound)
    Space = Text.rfind(' ');
  if (Space != NotFound && (readLocation(Text.substr(Space + 1), Frame) ||
                            Text[Space + 1] == '/' || Text.ends_with("<null>")))
    Text = Text.substr(0, Space);
  Frame.Function = Text == "<null>" ? "" : Text;
  return Frame;
}

std::string labelFor(std::string_view Heading, bool First) {
  if (contains(Heading, "freed by"))
    return "freed at";
  if (contains(Heading, "allocated "))
    return "allocated at";
  if (First)
    return "used at";
  if (contains(Heading, "Previous "))
    return "raced with";
  return contains(Heading, "created ") ? "created at" : "also at";
}

/// Reads a sanitizer's stacks, which follow the first of these lines. Returns
/// how many lines they took.
size_t readStacks(Lines Text, Diagnostic &Into, bool OnlyAdjacent) {
  bool InStack = false;
  size_t I = 1;
  for (; I < Text.size() && !contains(Text[I], "Sanitizer: "); ++I) {
    const auto Frame = readFrame(Text[I]);
    if (!Frame && OnlyAdjacent)
      break;
    if (Frame && !InStack)
      Into.Stacks.push_back({labelFor(Text[I - 1], Into.Stacks.empty()), {}});
    if (Frame && Into.Stacks.back().Frames.size() < MostFrames)
      Into.Stacks.back().Frames.push_back(*Frame);
    InStack = Frame.has_value();
    if (Into.Stacks.empty() && contains(Text[I], " of size "))
      Into.Message += fmt::format(": {}", before(Text[I], {" at 0x", " in "}));
    else if (const size_t At = Text[I].find(" is located "); At != NotFound)
      Into.Message += fmt::format(
          ", {}", before(Text[I].substr(At + 12), {" [0x", " (0x"}));
  }
  if (Into.Stacks.size() > MostStacks)
    Into.Stacks.resize(MostStacks);
  return I;
}

// Each reader returns the number of lines that it took, or 0 if the first line
// does not start its kind of report.

/// "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60..."
size_t readSanitizer(Lines Text, Diagnostic &Into) {
  std::string_view Rest = Text[0];
  if (!takeUntil(Rest, "ERROR: ") && !takeUntil(Rest, "WARNING: "))
    return 0;
  const auto Tool = takeUntil(Rest, "Sanitizer: ");
  if (!Tool || contains(*Tool, " "))
    return 0;
  if (Rest.starts_with("attempting "))
    takeUntil(Rest, " ");
  Into.Source = Tool == "Leak" || Tool == "Thread" ? Diagnostic::Warning
                                                   : Diagnostic::MemoryError;
  Into.Message = Into.Kind =
      fmt::format("{}Sanitizer: {}", *Tool,
                  before(Rest, {" on ", " (", ": ", " at ", " in ", " 0x"}));
  return readStacks(Text, Into, false);
}

/// "vm.c:6:12: runtime error: signed integer overflow: 1 + 2147483647 ..."
size_t readUndefinedBehaviour(Lines Text, Diagnostic &Into) {
  std::string_view Rest = Text[0];
  const auto Location = takeUntil(Rest, ": runtime error: ");
  if (!Location || !readLocation(*Location, Into.Where))
    return 0;
  // An interpreter may word its own errors alike, but about its own language.
  constexpr std::string_view Endings[] = {".c",  ".cc",  ".cpp", ".cxx", ".h",
                                          ".hh", ".hpp", ".inc", ".def"};
  if (std::ranges::none_of(
          Endings, [&](auto End) { return Into.Where.File.ends_with(End); }))
    return 0;
  Into.Source = Diagnostic::Warning;
  Into.Kind = "UndefinedBehaviorSanitizer: " +
              replaceAll(trim(withoutNumbers(before(
                             Rest, {":", " for type", " of type", " '"}))),
                         "  ", " ");
  Into.Message =
      "UndefinedBehaviorSanitizer: " + firstBytes(Rest, MessageBytes);
  return readStacks(Text, Into, true);
}

/// glibc's "vm: vm.c:6: main: Assertion `x' failed."
size_t readAssertion(Lines Text, Diagnostic &Into) {
  std::string_view Rest = Text[0];
  auto Head = takeUntil(Rest, ": Assertion ");
  if (!Head || !(Rest.ends_with("' failed.") || Rest.ends_with("' failed")))
    return 0;
  while (const auto Part = takeUntil(*Head, ": ")) {
    if (readLocation(*Part, Into.Where)) {
      Into.Where.Function = *Head;
      Into.Source = Diagnostic::Assertion;
      Into.Kind = "failed assertion";
      Into.Message = "Assertion " + firstBytes(Rest, MessageBytes);
      return 1;
    }
  }
  return 0;
}

/// "thread 'main' panicked at src/vm.rs:6:5:" and then the message. Before Rust
/// 1.73 it was "thread 'main' panicked at 'MESSAGE', src/vm.rs:6:5", where the
/// message may run over several lines.
size_t readPanic(Lines Text, Diagnostic &Into) {
  std::string_view Rest = Text[0];
  if (!takeUntil(Rest, "thread '") || !takeUntil(Rest, " panicked at "))
    return 0;
  std::string_view Message;
  size_t I = 1;
  if (Rest.starts_with('\'')) {
    Message = Rest.substr(1, Rest.rfind("', ") - 1);
    for (;; Rest = Text[I++]) {
      const size_t End = Rest.rfind("', ");
      if (End != NotFound && readLocation(Rest.substr(End + 3), Into.Where))
        break;
      if (I == std::min<size_t>(Text.size(), 100))
        return 0;
    }
  } else if (Rest.ends_with(':') &&
             readLocation(Rest.substr(0, Rest.size() - 1), Into.Where)) {
    Message = I < Text.size() ? Text[I++] : "";
  } else {
    return 0;
  }
  Into.Source = Diagnostic::Panic;
  Into.Kind = "panic";
  Into.Message = "panic: " + firstBytes(Message, MessageBytes);

  // With RUST_BACKTRACE: "  3: vm::run", and then "at ./src/vm.rs:6:5".
  size_t Next = I;
  while (Next < std::min(Text.size(), I + 10) &&
         Text[Next] != "stack backtrace:" &&
         !contains(Text[Next], " panicked at "))
    ++Next;
  if (Next == Text.size() || Text[Next] != "stack backtrace:")
    return I;
  SourceFrames &Frames =
      Into.Stacks.emplace_back(Diagnostic::Stack{"stopped at", {}}).Frames;
  for (++Next; Next < Text.size() && Frames.size() < MostFrames; ++Next) {
    std::string_view Line = trim(Text[Next]);
    if (Line.starts_with("at ") && !Frames.empty()) {
      readLocation(Line.substr(3), Frames.back());
    } else if (const auto Number = takeUntil(Line, ": ");
               Number && parseDecimal(*Number)) {
      takeUntil(Line, " - ");
      Frames.push_back({std::string(Line), "", 0, ""});
    } else {
      break;
    }
  }
  return Next;
}

void lookUp(SourceFrames &Frames, Symbolizer &Symbols) {
  SourceFrames Found;
  for (SourceFrame &Frame : Frames) {
    const size_t Plus = Frame.Address.rfind("+0x");
    Record Image;
    Image.Images = {Frame.Address.substr(0, Plus)};
    if (Plus != NotFound && isSystemImage(Image.Images[0]))
      continue;
    if (Plus != NotFound && Frame.Function.empty()) {
      const protocol::Place Where = {
          std::strtoull(&Frame.Address[Plus + 1], nullptr, 16), 0, 0};
      const SourceFrames Inlined = Symbols.resolve(Image, std::span(&Where, 1));
      Found.insert(Found.end(), Inlined.begin(), Inlined.end());
    } else {
      Frame.Address = fileName(Frame.Address);
      Found.push_back(Frame);
    }
    if (!Found.empty() && Found.back().Function == "main")
      break;
  }
  Frames = std::move(Found);
}

} // namespace

bool isLibraryFrame(const SourceFrame &Frame) {
  constexpr std::string_view Folders[] = {
      "libsanitizer/", "compiler-rt/",  "sysdeps/",        "/usr/include/",
      "/include/c++/", "/rustc/",       "/usr/src/rustc-", "library/core/",
      "library/std/",  "library/alloc/"};
  return Frame.Function.starts_with("__interceptor_") ||
         std::ranges::any_of(Folders, [&](auto Folder) {
           return contains(Frame.File, Folder);
         });
}

void Diagnostic::resolve(Symbolizer &Symbols) {
  for (Stack &Each : Stacks) {
    SourceFrames &Frames = Each.Frames;
    lookUp(Frames, Symbols);
    auto Own = std::ranges::find_if(Frames, [](const SourceFrame &F) {
      return F.Line && !isLibraryFrame(F);
    });
    if (Own == Frames.end())
      Own = std::ranges::find_if_not(Frames, isLibraryFrame);
    if (Own != Frames.end())
      Frames.erase(Frames.begin(), Own);
  }
}

std::string Diagnostic::place() const {
  if (!Stacks.empty() && !Stacks[0].Frames.empty() &&
      (!Where.Line || isLibraryFrame(Where)))
    return Stacks[0].Frames[0].str();
  return Where.str();
}

std::vector<Diagnostic> findDiagnostics(std::string_view Text) {
  std::vector<Diagnostic> Found;
  const std::string Plain = withoutColour(Text);
  const auto All = splitLines(Plain);
  for (Lines Rest = All; !Rest.empty() && Found.size() < MostDiagnostics;) {
    size_t Taken = 0;
    for (const auto Read :
         {readSanitizer, readUndefinedBehaviour, readAssertion, readPanic}) {
      if (Diagnostic New = {}; (Taken = Read(Rest, New))) {
        Found.push_back(std::move(New));
        break;
      }
    }
    Rest = Rest.subspan(std::max<size_t>(Taken, 1));
  }
  return Found;
}

} // namespace seedpoint::tool
