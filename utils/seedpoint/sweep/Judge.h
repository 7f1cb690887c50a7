// Gives a run its verdict, and says what went wrong in words and stacks.
#ifndef SEEDPOINT_SWEEP_JUDGE_H
#define SEEDPOINT_SWEEP_JUDGE_H

#include "corpus/Corpus.h"
#include "supervise/Launcher.h"
#include "supervise/Symbolizer.h"

namespace seedpoint::tool {

struct Ruling : Judgement {
  /// It rests on a comparison with the control, which must then be repeatable.
  bool Compared = false;
  /// Tells apart bugs that share a cause and a place: the callers, and what
  /// was printed, less its numbers.
  std::string Manner{};
};

/// Judges what needs no control: a cut-off, a signal or a detector's finding.
std::optional<Ruling> judgeEnding(const Outcome &O, const Limits &Bounds,
                                  Symbolizer &Symbols);

std::optional<Ruling> judgeExpectation(const Observed &O, const Case &C);

std::optional<Ruling> judgeDifference(const Observed &O,
                                      const Observed &Control, const Case &C,
                                      bool CompareOutput);

/// "#0 cons list.c:31   #1 parse_tail parser.c:88".
std::string describeStack(const SourceFrames &Frames);

/// Fails a run in which more of the other processes crashed than the control's.
std::optional<Ruling> judgeOtherProcesses(const Outcome &O,
                                          const Outcome &Control);

} // namespace seedpoint::tool

#endif
