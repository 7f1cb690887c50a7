#include "settings/Values.h"

#include <string.h>

namespace seedpoint {
namespace {

using Wide = unsigned __int128;

char lower(char C) { return C >= 'A' && C <= 'Z' ? char(C - 'A' + 'a') : C; }

/// Digits with an optional point among them.
struct Decimal {
  Span Whole, Fraction;

  bool take(Span &Input) {
    Whole = Input.takeWhile(DecimalDigits);
    Fraction = Input.dropPrefix(".") ? Input.takeWhile(DecimalDigits) : Span{};
    return !Whole.empty() || !Fraction.empty();
  }

  /// The digit worth 10 to this power.
  unsigned digit(long Power) const {
    if (Power >= 0)
      return size_t(Power) < Whole.size() ? Whole.End[-1 - Power] - '0' : 0;
    return size_t(-Power) <= Fraction.size() ? Fraction.Begin[-1 - Power] - '0'
                                             : 0;
  }

  /// The digits below a power of ten, as a fraction of 2^64, rounded up.
  Wide below(long Power) const {
    Wide Sum = 0;
    for (long At = -long(Fraction.size()); At < Power; ++At)
      Sum = ((Wide(digit(At)) << 64) + Sum + 9) / 10;
    return Sum;
  }
};

} // namespace

Span Span::of(const char *String) { return {String, String + strlen(String)}; }

Span Span::trimmed() const {
  Span Rest = *this;
  Rest.takeWhile(WhiteSpace);
  while (!Rest.empty() && strchr(WhiteSpace, Rest.End[-1]))
    --Rest.End;
  return Rest;
}

bool Span::is(const char *Word) const {
  Span Rest = *this;
  return Rest.dropPrefix(Word) && Rest.empty();
}

bool Span::dropPrefix(const char *Word) {
  const char *Next = Begin;
  for (; *Word; ++Word, ++Next)
    if (Next == End || lower(*Next) != *Word)
      return false;
  Begin = Next;
  return true;
}

bool Span::dropSuffix(const char *Word) {
  size_t Length = strlen(Word);
  if (Length > size() || !Span{End - Length, End}.is(Word))
    return false;
  End -= Length;
  return true;
}

Span Span::takeWhile(const char *Set) {
  const char *Start = Begin;
  while (Begin != End && *Begin && strchr(Set, *Begin))
    ++Begin;
  return {Start, Begin};
}

Span Span::takeUntil(const char *Set) {
  const char *Start = Begin;
  while (Begin != End && (!*Begin || !strchr(Set, *Begin)))
    ++Begin;
  return {Start, Begin};
}

bool parseNumber(Span Input, uint64_t &Out, unsigned Base) {
  static constexpr char Digits[] = "0123456789abcdef";
  uint64_t Value = 0;
  for (const char *Next = Input.Begin; Next != Input.End; ++Next) {
    auto *Digit = static_cast<const char *>(memchr(Digits, lower(*Next), Base));
    if (!Digit || __builtin_mul_overflow(Value, Base, &Value) ||
        __builtin_add_overflow(Value, Digit - Digits, &Value))
      return false;
  }
  Out = Value;
  return !Input.empty();
}

bool parseProbability(Span Input, Probability &Out) {
  // The power of ten, among the digits as written, that stands for 1.
  long One = Input.dropSuffix("%") ? 2 : 0;
  Input = Input.trimmed();
  Decimal Number;
  if (!Number.take(Input))
    return false;
  if (Input.dropPrefix("e")) {
    bool Negative = Input.dropPrefix("-");
    if (!Negative)
      Input.dropPrefix("+");
    uint64_t Exponent;
    if (!parseNumber(Input, Exponent) || Exponent > 400)
      return false;
    One += Negative ? long(Exponent) : -long(Exponent);
  } else if (!Input.empty()) {
    return false;
  }

  for (long Power = One + 1; Power < long(Number.Whole.size()); ++Power)
    if (Number.digit(Power))
      return false;
  Wide Value = (Wide(Number.digit(One)) << 64) + Number.below(One);
  if (Value > Wide(1) << 64)
    return false;
  Out = {uint64_t(Value), Value >> 64 != 0};
  return true;
}

void addProbability(Text &Out, Probability Value) {
  constexpr uint64_t Scale = 1'000'000'000'000'000'000;
  auto Digits = uint64_t(Wide(Value.Threshold) * Scale >> 64);
  if (!Digits)
    return Out.put(Value.Always ? '1' : '0');
  Out.add("0.");
  for (uint64_t Unit = Scale / 10; Digits; Digits %= Unit, Unit /= 10)
    Out.put(char('0' + Digits / Unit));
}

bool parseSize(Span Input, uint64_t &Out) {
  Decimal Number;
  uint64_t Whole = 0;
  if (!Number.take(Input) ||
      (!Number.Whole.empty() && !parseNumber(Number.Whole, Whole)))
    return false;

  Input = Input.trimmed();
  static constexpr const char *Units[] = {"k", "m", "g", "t"};
  unsigned Shift = 0;
  for (unsigned Unit = 0; Unit < 4 && !Shift; ++Unit)
    if (Input.dropPrefix(Units[Unit]))
      Shift = 10 * (Unit + 1);
  if (!Input.empty() && !Input.is("b") && !(Shift && Input.is("ib")))
    return false;
  if (!Shift && !Number.Fraction.empty())
    return false;

  Wide Bytes = (Wide(Whole) << Shift) + (Number.below(0) << Shift >> 64);
  Out = uint64_t(Bytes);
  return Bytes >> 64 == 0;
}

} // namespace seedpoint
