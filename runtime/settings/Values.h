// Parses the values of settings. No parser reads the locale, and each takes
// all of its text or fails.
#ifndef SEEDPOINT_SETTINGS_VALUES_H
#define SEEDPOINT_SETTINGS_VALUES_H

#include "base/Print.h"

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

/// A stretch of someone else's text.
struct Span {
  const char *Begin;
  const char *End;

  static Span of(const char *String);

  size_t size() const { return End - Begin; }
  bool empty() const { return Begin == End; }
  Span trimmed() const;
  /// These compare with lower-case words, and ignore the span's case.
  bool is(const char *Word) const;
  bool dropPrefix(const char *Word);
  bool dropSuffix(const char *Word);
  /// Removes and returns the longest prefix whose characters are in the set,
  /// or are not.
  Span takeWhile(const char *Set);
  Span takeUntil(const char *Set);
};

inline constexpr char WhiteSpace[] = " \t\r\n\v\f";
inline constexpr char DecimalDigits[] = "0123456789";

/// A probability, held exactly: a draw hits when it is below Threshold.
struct Probability {
  uint64_t Threshold = 0;
  bool Always = false;

  bool hits(uint64_t Draw) const { return Always || Draw < Threshold; }
  bool never() const { return !Always && !Threshold; }
};

bool parseNumber(Span Input, uint64_t &Out, unsigned Base = 10);
/// 0.05, 5% or 5e-2.
bool parseProbability(Span Input, Probability &Out);
/// Adds it as a decimal, such as 0.05.
void addProbability(Text &Out, Probability Value);
/// 4096, 512k, 1.5G or 2 GiB. Every unit is a power of 1024.
bool parseSize(Span Input, uint64_t &Out);

} // namespace seedpoint

#endif
