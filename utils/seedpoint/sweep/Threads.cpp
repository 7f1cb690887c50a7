// What a sweep does for a program with threads: which seeds interleave them,
// and how a run is judged when their order decides its output.

#include "sweep/Subject.h"

namespace seedpoint::tool {

/// How many seeds' orders are tried, after the fixed one, when a question about
/// the program is not about any one seed.
static constexpr uint64_t OrdersTried = 4;

/// Threads that take turns never race between two steps, so one guided seed and
/// one uniform seed in each eight stay free.
bool leavesFree(uint64_t Seed, const Options &Opts) {
  return Opts.Interleave == "never" ||
         (Opts.Interleave == "mixed" && !Opts.isExhaustive() &&
          (Seed % 8 == 0 || Seed % 8 == 5));
}

bool Subject::mayInterleave() const {
  return Control.Recorded.Threaded && Opts.Interleave != "never";
}

std::string Subject::describeThreads(const Trial &T) {
  const Record &Recorded = T.Result.Recorded;
  if (!Recorded.Threaded)
    return "";
  if (!T.Used.isInterleaved())
    return "free";
  if (Recorded.WhyInexact.empty())
    return "interleaved";
  Shared.note("some interleaved runs do not replay exactly: " +
              printable(Recorded.WhyInexact));
  return "inexact";
}

/// Seed 0 stands for the fixed order.
static Schedule orderOf(uint64_t Seed) {
  if (!Seed)
    return {std::nullopt, {{"SEEDPOINT_INTERLEAVE", "1"}}};
  return {std::nullopt,
          {{"SEEDPOINT_SEED", std::to_string(Seed)},
           {"SEEDPOINT_RATE", "0"},
           {"SEEDPOINT_INTERLEAVE", "1"}}};
}

/// The order of threads does not depend on collections, so this run has the
/// same one, unless a timeout falls elsewhere.
Outcome Subject::runUncollected(const Schedule &Order, bool Afresh) {
  Schedule S = Order;
  std::erase_if(S.Variables, [](const auto &Each) {
    return Each.first.starts_with("SEEDPOINT_AT") ||
           Each.first == "SEEDPOINT_RATE";
  });
  if (!S.find("SEEDPOINT_SEED").empty())
    S.Variables.emplace_back("SEEDPOINT_RATE", "0");
  Launch L = describeLaunch(S);
  L.Afresh = Afresh;
  return Starter->run(L);
}

/// Threads that spin reach another number of safepoints in each free run, and a
/// seed's rate must not change with that.
const Record &Subject::interleavedControl() {
  std::call_once(MadeInTurns, [&] { InTurns = runUncollected(orderOf(0)); });
  return InTurns.Recorded.Exited ? InTurns.Recorded : Control.Recorded;
}

/// A control that was cut off may have been stuck, which only an interleaved
/// run can tell.
std::optional<Ruling> Subject::findControlDeadlock() {
  if (!mayInterleave())
    return std::nullopt;
  for (uint64_t Seed = 0; Seed <= OrdersTried; ++Seed) {
    const Outcome O = runUncollected(orderOf(Seed));
    if (O.CutOff != Cut::None)
      break;
    if (O.Recorded.Found.What == protocol::Fault::Deadlock) {
      ControlSchedule = orderOf(Seed);
      return judgeEnding(O, Opts.Bounds, Shared.Symbols);
    }
  }
  return std::nullopt;
}

/// Whether one order of threads always gives one output, and another order
/// another.
bool Subject::orderDecidesOutput() {
  if (!mayInterleave())
    return false;
  std::call_once(TriedOrders, [&] {
    const auto Differ = [&](const Outcome &A, const Outcome &B) {
      return judgeDifference(A, B, Input, /*CompareOutput=*/true).has_value();
    };
    for (uint64_t Seed = 0; Seed <= OrdersTried && !OrderDecides; ++Seed) {
      const Outcome O = runUncollected(orderOf(Seed));
      if (O.Status != Control.Status || !Differ(O, Control))
        continue;
      if (Differ(runUncollected(orderOf(Seed)), O))
        return;
      OrderDecides = true;
      Shared.note("the order of threads decides the output, so it is compared "
                  "only with a run that has the same order and no collections");
    }
  });
  return OrderDecides;
}

/// For a run that differs from the control in its output alone.
std::optional<Ruling> Subject::reconsiderOutput(const Trial &T, bool Afresh,
                                                const Ruling &Different) {
  const Record &Ours = T.Result.Recorded;
  if (Ours.Threaded && T.Used.isInterleaved()) {
    const Outcome Twin = runUncollected(T.Used, Afresh);
    auto Ruled = judgeDifference(T.Result, Twin, Input, /*CompareOutput=*/true);
    // Collections take time on the program's clock too.
    if (!Ruled || (Ours.Totals.Switches && Ours.WhyInexact.empty() &&
                   Ours.Totals.Order == Twin.Recorded.Totals.Order &&
                   !Ours.Totals.ReadClock))
      return Ruled;
  }
  return orderDecidesOutput() ? std::nullopt : std::optional(Different);
}

} // namespace seedpoint::tool
