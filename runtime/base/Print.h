// Messages and checks. Everything here is async-signal-safe, allocates nothing
// and leaves errno alone.
//
// Formats are printf's, cut down to %s %.*s %c %d %u %x %p %%, with the l, ll
// and z sizes and a width that pads with zeroes, as in %016lx.
#ifndef SEEDPOINT_BASE_PRINT_H
#define SEEDPOINT_BASE_PRINT_H

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define SP_FORMAT(Position)                                                    \
  __attribute__((format(printf, Position, (Position) + 1)))

namespace seedpoint {

/// Writes "[seedpoint] ", the text and a newline to standard error.
void print(const char *Format, ...) SP_FORMAT(1);

/// Prints "[seedpoint] error: " and the text, then aborts.
[[noreturn]] void fatal(const char *Format, ...) SP_FORMAT(1)
    __attribute__((cold));

/// For a handler of SIGABRT: the text of the fatal error that raised it, once.
/// Null if something else did.
const char *takeFatalMessage();

/// From now on, what print and Line write is added to this memory, which other
/// processes may share, and not to standard error. Used counts the bytes that
/// did not fit as well. A fatal error still goes to standard error.
void divertMessages(char *Bytes, size_t Capacity, uint64_t &Used);

/// Builds a string in the caller's buffer, and always terminates it.
class Text {
public:
  Text(char *Buffer, size_t Capacity) : Buffer(Buffer), Capacity(Capacity) {
    Buffer[0] = '\0';
  }
  template <size_t N> explicit Text(char (&Buffer)[N]) : Text(Buffer, N) {}
  Text(const Text &) = delete;
  Text &operator=(const Text &) = delete;

  void add(const char *Format, ...) SP_FORMAT(2);
  void addList(const char *Format, va_list Arguments);
  /// Adds one word that a POSIX shell reads back unchanged.
  void addShellWord(const char *Word);
  void put(char Character);
  const char *str() const { return Buffer; }
  size_t size() const { return Size; }

protected:
  /// Sends what has been built to a descriptor, and starts again.
  void drain();
  /// Where a full buffer is drained. Without one, the excess is dropped.
  int Descriptor = -1;
  bool MayDivert = false;

private:
  char *Buffer;
  size_t Capacity;
  size_t Size = 0;
};

/// One "[seedpoint] " line of any length, ended by the destructor. A line that
/// fits the buffer is one write, so threads do not interleave within it.
class Line : public Text {
public:
  explicit Line(bool MayDivert = true);
  ~Line();

private:
  char Storage[1024];
};

/// Retries short and interrupted writes. False if the descriptor refuses.
bool writeAll(int Descriptor, const void *Bytes, size_t Count);

/// Gives errno back its value at the end of a scope.
class KeepErrno {
public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno &) = delete;
  KeepErrno &operator=(const KeepErrno &) = delete;
  ~KeepErrno() { errno = Saved; }

private:
  int Saved = errno;
};

} // namespace seedpoint

/// Always on. The rest of the arguments are fatal's, and say what went wrong.
#define SP_CHECK(Condition, ...)                                               \
  (__builtin_expect(!!(Condition), 1) ? (void)0                                \
                                      : ::seedpoint::fatal(__VA_ARGS__))

/// An invariant of the runtime's own, checked in debug builds only.
#ifdef NDEBUG
#define SP_ASSERT(Condition) ((void)sizeof(!(Condition)))
#else
#define SP_ASSERT(Condition)                                                   \
  SP_CHECK(Condition, "%s:%d: assertion failed: %s", __FILE__, __LINE__,       \
           #Condition)
#endif

#endif
