// Small operations on text, which may hold any bytes.
#ifndef SEEDPOINT_SUPPORT_TEXT_H
#define SEEDPOINT_SUPPORT_TEXT_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seedpoint::tool {

using Words = std::vector<std::string>;

constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";

inline bool contains(std::string_view Text, std::string_view Part) {
  return Text.find(Part) != std::string_view::npos;
}

std::string_view trim(std::string_view Text);
std::string_view trimRight(std::string_view Text);
std::string_view withoutByteOrderMark(std::string_view Text);
std::vector<std::string_view> split(std::string_view Text, char Separator);

/// Splits at LF, CRLF or a lone CR. The last line needs no ending.
std::vector<std::string_view> splitLines(std::string_view Text);

std::string join(const Words &Parts, std::string_view Separator);
std::string replaceAll(std::string_view Text, std::string_view From,
                       std::string_view To);

/// Spells control characters and invalid UTF-8 as \xNN, which leaves text that
/// is safe in JSON, in XML and on a terminal. Tabs and newlines stay.
std::string printable(std::string_view Text);

/// The size of the printable character that starts the text, or 0.
size_t printableLength(std::string_view Text);

/// The first or last `Size` bytes, with "..." where some were dropped.
std::string firstBytes(std::string_view Text, size_t Size);
std::string lastBytes(std::string_view Text, size_t Size);

/// Drops each word that starts with a digit: counts and addresses change with
/// the schedule though the bug does not.
std::string withoutNumbers(std::string_view Text);

/// In ASCII, whatever the locale.
std::string lowerCase(std::string_view Text);

/// "2,048".
std::string grouped(uint64_t Count);
/// "1 run", "2,048 runs".
std::string counted(uint64_t Count, std::string_view Noun);

/// Decimal digits only, with no sign and no overflow.
std::optional<uint64_t> parseDecimal(std::string_view Text);

/// 64-bit FNV-1a, fed in pieces. It tells contents apart; it is no defence.
class Hasher {
public:
  void add(std::string_view Bytes) {
    for (const unsigned char Byte : Bytes)
      State = (State ^ Byte) * 0x100000001b3;
  }
  uint64_t value() const { return State; }
  std::string hex() const;

private:
  uint64_t State = 0xcbf29ce484222325;
};

} // namespace seedpoint::tool

#endif
