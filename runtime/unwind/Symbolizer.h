// Turns addresses into source lines, by asking an llvm-symbolizer process.
// Async-signal-safe.
#ifndef SEEDPOINT_UNWIND_SYMBOLIZER_H
#define SEEDPOINT_UNWIND_SYMBOLIZER_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

class Symbolizer {
public:
  /// Program is a path, or null to search PATH, or "0" to do without.
  explicit Symbolizer(const char *Program);
  Symbolizer(const Symbolizer &) = delete;
  Symbolizer &operator=(const Symbolizer &) = delete;
  ~Symbolizer() { stop(); }

  /// Either string is empty if unknown. Both last until the next lookUp.
  struct Symbol {
    const char *Function;
    const char *FileAndLine;
  };

  /// Starts on an ELF address. Each next() then gives one function, from the
  /// innermost that was inlined there outwards, until it returns false.
  void lookUp(const char *Image, uint64_t Offset);
  bool next(Symbol &Out);

private:
  void launch(const char *Path);
  void stop();
  char *takeLine();

  int Socket = -1;
  int Child = -1;
  char Answer[8192] = {};
  char *Unread = Answer;
};

} // namespace seedpoint

#endif
