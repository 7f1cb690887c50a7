#include "sweep/Plan.h"

#include <algorithm>
#include <cmath>

namespace seedpoint::tool {

static constexpr double DefaultRate = 0.05;

/// A program with no more safepoints than this is short: it affords rate 1.
static constexpr uint64_t ShortProgram = 1 << 16;
/// A longer one affords this many collections a run, and one more for each so
/// many safepoints, which cost about as much as a collection does.
static constexpr double BaseCollections = 1 << 14;
static constexpr double SafepointsPerCollection = 1 << 11;

/// Uniform rates lie between the highest and this many halvings below it.
static constexpr double Octaves = 6;

/// A power of two, so that a count which wobbles, as with threads, seldom
/// changes it.
static double highestRate(uint64_t Safepoints) {
  if (Safepoints <= ShortProgram)
    return 1;
  const double Exact =
      BaseCollections / Safepoints + 1 / SafepointsPerCollection;
  return std::ldexp(1, std::ilogb(Exact));
}

/// 0, 1/2, 1/4, 3/4, 1/8...: however many are taken, they are spread evenly.
static double spread(uint64_t Index) {
  double Fraction = 0;
  for (int Bit = 0; Bit < 64; ++Bit)
    Fraction += std::ldexp(double(Index >> Bit & 1), -1 - Bit);
  return Fraction;
}

Plan planSeed(uint64_t Seed, std::string_view Policy,
              std::optional<double> Rate, const protocol::Counters &Control) {
  if (Policy == "uniform")
    return {false, Rate.value_or(DefaultRate)};
  if (Policy == "guided" || Seed % 2)
    return {true, Rate};
  if (Rate)
    return {false, Rate};
  // Seed 2 has the highest rate. Within an octave the rate falls in a straight
  // line, which needs only exact arithmetic, so every machine agrees.
  const double Steps = Octaves * spread(Seed / 2 - 1);
  const int Whole = int(Steps);
  const double Exact = std::ldexp(
      highestRate(Control.Safepoints) * (1 - (Steps - Whole) / 2), -Whole);
  double Scale = 100;
  while (Exact * Scale < 100)
    Scale *= 10;
  return {false, std::floor(Exact * Scale) / Scale};
}

} // namespace seedpoint::tool
