#include "support/Shell.h"

#include <fmt/core.h>

#include <algorithm>

namespace seedpoint::tool {

std::string shellQuote(std::string_view Word) {
  constexpr std::string_view Plain = "abcdefghijklmnopqrstuvwxyz0123456789"
                                     "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-+.,:/@%";
  if (!Word.empty() && Word.find_first_not_of(Plain) == std::string_view::npos)
    return std::string(Word);
  std::string Result = "'";
  while (!Word.empty()) {
    const size_t Size = printableLength(Word);
    if (Word[0] == '\'')
      Result += "'\\''";
    else if (Size)
      Result += Word.substr(0, Size);
    else
      Result += fmt::format(R"sh('"$(printf '\{:03o}')"')sh",
                            static_cast<unsigned char>(Word[0]));
    Word.remove_prefix(Size ? Size : 1);
  }
  return Result + "'";
}

std::string shellJoin(const Words &Command) {
  Words Quoted;
  for (const std::string &Word : Command)
    Quoted.push_back(shellQuote(Word));
  return join(Quoted, " ");
}

bool isVariableName(std::string_view Name) {
  return !Name.empty() && !std::isdigit(static_cast<unsigned char>(Name[0])) &&
         std::all_of(Name.begin(), Name.end(), [](unsigned char C) {
           return std::isalnum(C) || C == '_';
         });
}

/// Drops a placeholder from the start of the text, and returns its value.
static const std::string *takePlaceholder(std::string_view &Text,
                                          const Placeholders &Values) {
  for (const auto &[Name, Value] : Values) {
    if (Text.starts_with(Name)) {
      Text.remove_prefix(Name.size());
      return &Value;
    }
  }
  return nullptr;
}

std::string substitute(std::string_view Text, const Placeholders &Values) {
  std::string Result;
  while (!Text.empty()) {
    if (const std::string *Value = takePlaceholder(Text, Values)) {
      Result += *Value;
    } else {
      Result += Text[0];
      Text.remove_prefix(1);
    }
  }
  return Result;
}

std::string substituteInScript(std::string_view Script,
                               const Placeholders &Values) {
  std::string Result;
  std::string_view OpenQuote;
  while (!Script.empty()) {
    if (const std::string *Value = takePlaceholder(Script, Values)) {
      Result.append(OpenQuote).append(*Value).append(OpenQuote);
      continue;
    }
    const bool Escape = Script[0] == '\\' && OpenQuote != "'";
    const std::string_view Next = Script.substr(0, Escape ? 2 : 1);
    if (Next == OpenQuote)
      OpenQuote = {};
    else if (OpenQuote.empty() && (Next == "'" || Next == "\""))
      OpenQuote = Next;
    Result += Next;
    Script.remove_prefix(Next.size());
  }
  return Result;
}

} // namespace seedpoint::tool
