// Writes JSON to a descriptor through the caller's buffer.
#ifndef SEEDPOINT_INSPECT_JSONSTREAM_H
#define SEEDPOINT_INSPECT_JSONSTREAM_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint::inspect {

class JsonStream {
public:
  template <size_t N>
  JsonStream(int Descriptor, char (&Buffer)[N])
      : Descriptor(Descriptor), Buffer(Buffer), Capacity(N) {}

  void put(char Character) {
    if (Size == Capacity) [[unlikely]]
      flush();
    Buffer[Size++] = Character;
  }
  void raw(const char *Json);
  void number(uint64_t Value);
  /// Any bytes. Those that are not UTF-8 become U+FFFD.
  void string(const char *Bytes);

  /// Gives the errno of the first write that failed, or 0.
  int flush();

private:
  void codeUnit(uint32_t Unit);

  int Descriptor;
  int Error = 0;
  char *Buffer;
  size_t Capacity, Size = 0;
};

} // namespace seedpoint::inspect

#endif
