#include "inspect/JsonStream.h"

#include <errno.h>
#include <unistd.h>

namespace seedpoint::inspect {
namespace {

/// Consumes one character, or one byte if no valid character starts there.
uint32_t takeCharacter(const unsigned char *&Next) {
  constexpr uint32_t Replacement = 0xfffd;
  constexpr uint32_t Least[] = {0, 0x80, 0x800, 0x10000};
  uint32_t Code = *Next++;
  if (Code < 0x80)
    return Code;
  if (Code < 0xc0 || Code >= 0xf8)
    return Replacement;
  unsigned More = Code < 0xe0 ? 1 : Code < 0xf0 ? 2 : 3;
  Code &= 0x3f >> More;
  for (unsigned I = 0; I < More; ++I) {
    if ((Next[I] & 0xc0) != 0x80)
      return Replacement;
    Code = Code << 6 | (Next[I] & 0x3f);
  }
  if (Code < Least[More] || Code > 0x10ffff || Code >> 11 == 0xd800 >> 11)
    return Replacement;
  Next += More;
  return Code;
}

} // namespace

void JsonStream::raw(const char *Json) {
  while (*Json)
    put(*Json++);
}

void JsonStream::number(uint64_t Value) {
  char Digits[20];
  unsigned Count = 0;
  do
    Digits[Count++] = char('0' + Value % 10);
  while (Value /= 10);
  while (Count)
    put(Digits[--Count]);
}

void JsonStream::codeUnit(uint32_t Unit) {
  raw("\\u");
  for (int Shift = 12; Shift >= 0; Shift -= 4)
    put("0123456789abcdef"[Unit >> Shift & 15]);
}

/// The output is ASCII, since readers cut a large file at any byte.
void JsonStream::string(const char *Bytes) {
  put('"');
  for (auto *Next = reinterpret_cast<const unsigned char *>(Bytes); *Next;) {
    uint32_t Code = takeCharacter(Next);
    if (Code > 0xffff) {
      codeUnit(0xd800 + ((Code - 0x10000) >> 10));
      codeUnit(0xdc00 + (Code & 0x3ff));
    } else if (Code < ' ' || Code > '~' || Code == '"' || Code == '\\') {
      codeUnit(Code);
    } else {
      put(char(Code));
    }
  }
  put('"');
}

int JsonStream::flush() {
  for (size_t Done = 0; Done < Size && !Error;) {
    ssize_t Written = write(Descriptor, Buffer + Done, Size - Done);
    if (Written > 0)
      Done += Written;
    else if (!Written || errno != EINTR)
      Error = Written ? errno : EIO;
  }
  Size = 0;
  return Error;
}

} // namespace seedpoint::inspect
