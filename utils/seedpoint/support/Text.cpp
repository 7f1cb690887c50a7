#include "support/Text.h"

#include <fmt/core.h>

#include <charconv>

namespace seedpoint::tool {

static constexpr std::string_view Spaces = " \t\r\n";

std::string_view trimRight(std::string_view Text) {
  return Text.substr(0, Text.find_last_not_of(Spaces) + 1);
}

std::string_view trim(std::string_view Text) {
  Text = trimRight(Text);
  return Text.empty() ? Text : Text.substr(Text.find_first_not_of(Spaces));
}

std::string_view withoutByteOrderMark(std::string_view Text) {
  return Text.starts_with(ByteOrderMark) ? Text.substr(ByteOrderMark.size())
                                         : Text;
}

std::vector<std::string_view> split(std::string_view Text, char Separator) {
  std::vector<std::string_view> Parts;
  for (;;) {
    const size_t End = Text.find(Separator);
    Parts.push_back(Text.substr(0, End));
    if (End == std::string_view::npos)
      return Parts;
    Text.remove_prefix(End + 1);
  }
}

std::vector<std::string_view> splitLines(std::string_view Text) {
  std::vector<std::string_view> Lines;
  while (!Text.empty()) {
    const size_t End = Text.find_first_of("\r\n");
    Lines.push_back(Text.substr(0, End));
    if (End == std::string_view::npos)
      break;
    Text.remove_prefix(End + (Text.substr(End, 2) == "\r\n" ? 2 : 1));
  }
  return Lines;
}

std::string join(const Words &Parts, std::string_view Separator) {
  std::string Result;
  for (const std::string &Part : Parts) {
    if (&Part != Parts.data())
      Result += Separator;
    Result += Part;
  }
  return Result;
}

std::string replaceAll(std::string_view Text, std::string_view From,
                       std::string_view To) {
  std::string Result;
  for (size_t At = 0; (At = Text.find(From)) != std::string_view::npos;) {
    Result.append(Text.substr(0, At)).append(To);
    Text.remove_prefix(At + From.size());
  }
  return Result.append(Text);
}

size_t printableLength(std::string_view Text) {
  const auto Lead = static_cast<unsigned char>(Text[0]);
  if (Lead < 0x80)
    return (Lead >= ' ' && Lead != 0x7f) || Lead == '\n' || Lead == '\t';
  const size_t Size = Lead >= 0xf0 ? 4 : Lead >= 0xe0 ? 3 : 2;
  if (Lead < 0xc0 || Lead > 0xf4 || Text.size() < Size)
    return 0;
  uint32_t Code = Lead & (0x7f >> Size);
  for (const unsigned char Byte : Text.substr(1, Size - 1)) {
    if ((Byte & 0xc0) != 0x80)
      return 0;
    Code = Code << 6 | (Byte & 0x3f);
  }
  // Below these, a sequence is overlong or a C1 control.
  constexpr uint32_t Least[] = {0, 0, 0xa0, 0x800, 0x10000};
  const bool Surrogate = Code >= 0xd800 && Code <= 0xdfff;
  const bool NotInXml = Code == 0xfffe || Code == 0xffff || Code > 0x10ffff;
  return Code < Least[Size] || Surrogate || NotInXml ? 0 : Size;
}

std::string printable(std::string_view Text) {
  std::string Result;
  while (!Text.empty()) {
    const size_t Size = printableLength(Text);
    if (Size)
      Result += Text.substr(0, Size);
    else
      Result += fmt::format("\\x{:02X}", static_cast<unsigned char>(Text[0]));
    Text.remove_prefix(Size ? Size : 1);
  }
  return Result;
}

std::string firstBytes(std::string_view Text, size_t Size) {
  return std::string(Text.substr(0, Size)) + (Text.size() > Size ? "..." : "");
}

std::string lastBytes(std::string_view Text, size_t Size) {
  if (Text.size() <= Size)
    return std::string(Text);
  return std::string("...").append(Text.substr(Text.size() - Size));
}

std::string withoutNumbers(std::string_view Text) {
  std::string Result;
  bool InWord = false;
  bool InNumber = false;
  for (const unsigned char C : Text) {
    InNumber = std::isalnum(C) && (InWord ? InNumber : std::isdigit(C));
    InWord = std::isalnum(C);
    if (!InNumber && C != '-')
      Result += C;
  }
  return Result;
}

std::string lowerCase(std::string_view Text) {
  std::string Result(Text);
  for (char &C : Result)
    if (C >= 'A' && C <= 'Z')
      C += 'a' - 'A';
  return Result;
}

std::string grouped(uint64_t Count) {
  std::string Digits = std::to_string(Count);
  for (size_t At = Digits.size(); At > 3; At -= 3)
    Digits.insert(At - 3, 1, ',');
  return Digits;
}

std::string counted(uint64_t Count, std::string_view Noun) {
  return fmt::format("{} {}{}", grouped(Count), Noun,
                     Count == 1             ? ""
                     : Noun.ends_with("ch") ? "es"
                                            : "s");
}

std::optional<uint64_t> parseDecimal(std::string_view Text) {
  uint64_t Value = 0;
  const char *Begin = std::to_address(Text.begin());
  const char *End = Begin + Text.size();
  const auto [Stop, Code] = std::from_chars(Begin, End, Value);
  if (Code != std::errc() || Stop != End)
    return std::nullopt;
  return Value;
}

std::string Hasher::hex() const { return fmt::format("{:016x}", State); }

} // namespace seedpoint::tool
