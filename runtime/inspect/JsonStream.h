// Writes JSON to a descriptor through a buffer of fixed size.
#ifndef SEEDPOINT_INSPECT_JSONSTREAM_H
#define SEEDPOINT_INSPECT_JSONSTREAM_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint::inspect {

class JsonStream {
public:
  explicit JsonStream(int Descriptor) : Descriptor(Descriptor) {}

  void put(char Character) {
    if (Size == sizeof Buffer) [[unlikely]]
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
  size_t Size = 0;
  char Buffer[32768];
};

} // namespace seedpoint::inspect

#endif
