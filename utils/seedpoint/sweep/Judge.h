// Gives a run its verdict, and says what went wrong in words and stacks.
#ifndef SEEDPOINT_SWEEP_JUDGE_H
#define SEEDPOINT_SWEEP_JUDGE_H

#include "corpus/Corpus.h"
#include "supervise/Launcher.h"
#include "sweep/Diagnostics.h"

namespace seedpoint::tool {

struct Ruling : Judgement {
  /// It rests on a comparison with the control, which must then be repeatable.
  bool Compared = false;
  /// Tells apart bugs that share a cause and a place: the callers, and what
  /// was printed, less its numbers.
  std::string Manner{};
  /// Where it failed, from the program's own innermost frame. It may be empty.
  SourceFrames Used{};
};

/// The run's diagnostics, resolved.
std::vector<Diagnostic> diagnosticsOf(const Outcome &O, Symbolizer &Symbols);

/// Judges a cut-off, a signal, a detector's finding or a diagnostic. `Usual`
/// are the control's diagnostics, which are no seed's fault. Without them this
/// judges a control, and only a diagnostic that ended it counts.
std::optional<Ruling>
judgeEnding(const Outcome &O, const Limits &Bounds, Symbolizer &Symbols,
            const std::vector<Diagnostic> *Usual = nullptr);

Ruling judgeDiagnostic(const Diagnostic &D, const Outcome &O,
                       Symbolizer &Symbols);

/// "   (full collection, safepoint 262)", or "" if it is not known.
std::string describeCollection(const protocol::Entry &When, bool Threaded);

std::optional<Ruling> judgeExpectation(const Observed &O, const Case &C);

std::optional<Ruling> judgeDifference(const Outcome &O, const Outcome &Control,
                                      const Case &C, bool CompareOutput);

/// Fails a run in which more of the other processes crashed than the control's.
std::optional<Ruling> judgeOtherProcesses(const Outcome &O,
                                          const Outcome &Control);

} // namespace seedpoint::tool

#endif
