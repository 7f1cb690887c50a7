#include "base/Print.h"

#include "base/Cancellation.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constinit struct {
  char *Bytes = nullptr;
  size_t Capacity = 0;
  uint64_t *Used = nullptr;
} Diversion;

constinit thread_local const char *FatalMessage = nullptr;

void addNumber(Text &Out, uint64_t Value, unsigned Base, unsigned Width) {
  char Digits[20];
  unsigned Count = 0;
  do {
    Digits[Count++] = "0123456789abcdef"[Value % Base];
    Value /= Base;
  } while (Value);
  for (; Width > Count; --Width)
    Out.put('0');
  while (Count)
    Out.put(Digits[--Count]);
}

void addSigned(Text &Out, int64_t Value, unsigned Width) {
  if (Value < 0)
    Out.put('-');
  addNumber(Out, Value < 0 ? 0 - uint64_t(Value) : uint64_t(Value), 10, Width);
}

void addString(Text &Out, const char *String, size_t Limit = SIZE_MAX) {
  for (String = String ? String : "(null)"; Limit && *String; --Limit)
    Out.put(*String++);
}

} // namespace

bool writeAll(int Descriptor, const void *Bytes, size_t Count) {
  KeepErrno Errno;
  DeferCancellation Deferred;
  for (auto *Next = static_cast<const char *>(Bytes); Count;) {
    ssize_t Written = write(Descriptor, Next, Count);
    if (Written < 0 && errno == EINTR)
      continue;
    if (Written <= 0)
      return false;
    Next += Written;
    Count -= Written;
  }
  return true;
}

void Text::put(char Character) {
  if (Size + 1 == Capacity) {
    if (Descriptor < 0)
      return;
    drain();
  }
  Buffer[Size++] = Character;
  Buffer[Size] = '\0';
}

void divertMessages(char *Bytes, size_t Capacity, uint64_t &Used) {
  Diversion = {Bytes, Capacity, &Used};
}

void Text::drain() {
  if (MayDivert && Diversion.Bytes) {
    uint64_t At = __atomic_fetch_add(Diversion.Used, Size, __ATOMIC_RELAXED);
    if (At < Diversion.Capacity && Size <= Diversion.Capacity - At)
      memcpy(Diversion.Bytes + At, Buffer, Size);
  } else {
    writeAll(Descriptor, Buffer, Size);
  }
  Size = 0;
}

void Text::addList(const char *Format, va_list Arguments) {
  for (; *Format; ++Format) {
    if (*Format != '%') {
      put(*Format);
      continue;
    }
    unsigned Width = 0;
    for (++Format; *Format >= '0' && *Format <= '9'; ++Format)
      Width = Width * 10 + (*Format - '0');
    size_t Limit = SIZE_MAX;
    if (Format[0] == '.' && Format[1] == '*') {
      Limit = va_arg(Arguments, int);
      Format += 2;
    }
    bool Wide = false;
    for (; *Format == 'l' || *Format == 'z'; ++Format)
      Wide = true;
    switch (*Format) {
    case '\0':
      return;
    case 's':
      addString(*this, va_arg(Arguments, const char *), Limit);
      break;
    case 'c':
      put(char(va_arg(Arguments, int)));
      break;
    case 'd':
      addSigned(*this,
                Wide ? va_arg(Arguments, int64_t)
                     : int64_t(va_arg(Arguments, int)),
                Width);
      break;
    case 'u':
    case 'x':
      addNumber(*this,
                Wide ? va_arg(Arguments, uint64_t)
                     : uint64_t(va_arg(Arguments, unsigned)),
                *Format == 'u' ? 10 : 16, Width);
      break;
    case 'p':
      addString(*this, "0x");
      addNumber(*this, uintptr_t(va_arg(Arguments, void *)), 16, Width);
      break;
    default:
      put(*Format);
    }
  }
}

void Text::add(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  addList(Format, Arguments);
  va_end(Arguments);
}

void Text::addShellWord(const char *Word) {
  size_t Plain = strspn(Word, "abcdefghijklmnopqrstuvwxyz0123456789"
                              "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-+.,:/@%");
  if (Plain && !Word[Plain])
    return addString(*this, Word);
  put('\'');
  for (; *Word; ++Word) {
    if (*Word == '\'')
      addString(*this, "'\\'");
    put(*Word);
  }
  put('\'');
}

Line::Line(bool MayDivert) : Text(Storage, sizeof Storage) {
  this->MayDivert = MayDivert;
  Descriptor = STDERR_FILENO;
  addString(*this, "[seedpoint] ");
}

Line::~Line() {
  put('\n');
  drain();
}

void print(const char *Format, ...) {
  Line Out;
  va_list Arguments;
  va_start(Arguments, Format);
  Out.addList(Format, Arguments);
  va_end(Arguments);
}

const char *takeFatalMessage() {
  const char *Message = FatalMessage;
  FatalMessage = nullptr;
  return Message;
}

void fatal(const char *Format, ...) {
  char Buffer[1024];
  Text Message(Buffer);
  va_list Arguments;
  va_start(Arguments, Format);
  Message.addList(Format, Arguments);
  va_end(Arguments);
  Line(/*MayDivert=*/false).add("error: %s", Buffer);
  FatalMessage = Buffer;
  abort();
}

} // namespace seedpoint
