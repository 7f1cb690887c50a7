// What a corpus file says about its own run.
#ifndef SEEDPOINT_CORPUS_EXPECTATION_H
#define SEEDPOINT_CORPUS_EXPECTATION_H

#include "support/Text.h"

namespace seedpoint::tool {

struct Expectation {
  /// All of standard output, a line each.
  std::optional<Words> Output;
  /// Each is somewhere in standard error.
  Words Errors;
  std::optional<int> ExitCode;
  /// Any status but 0.
  bool MustFail = false;
  /// The name of an error that a Test262 file throws.
  std::string Thrown;
  /// It is thrown before the file's first statement runs.
  bool ThrownEarly = false;
  /// The file prints a line to say that it completed.
  bool Async = false;

  /// Reads the `// expect` comments, and fails on a malformed one.
  static Expectation fromComments(std::string_view Source);

  /// "LINE: COMMENT" for each comment that is nearly an expectation.
  static Words findMisspelt(std::string_view Source);

  bool expectsFailure() const { return MustFail || ExitCode.value_or(0) != 0; }

  /// Says how a finished run misses this, or returns "".
  std::string check(int Code, std::string_view Out, std::string_view Err) const;
};

/// Names the first line where two outputs differ, and shows both forms of it.
std::string describeDifference(const std::vector<std::string_view> &Expected,
                               const std::vector<std::string_view> &Actual);

} // namespace seedpoint::tool

#endif
