// The stored form of reports. docs/sweeping.md lists the fields.
#ifndef SEEDPOINT_REPORT_JSON_H
#define SEEDPOINT_REPORT_JSON_H

#include "report/Report.h"

namespace seedpoint::tool {

std::string encodeRun(const Run &R);
Run decodeRun(std::string_view Text);

/// Holds one run in memory at a time.
void writeJson(const Report &R, const std::string &Path);
Report readJson(const std::string &Path);

/// A failure, and the collections that it needs.
struct Reduction {
  std::string Cause;
  std::string Place;
  Words Schedule;
  std::string Explanation;
  std::string Replay;
  /// A command that names a source line, and no safepoint. It may be empty.
  std::string AfterRebuild;
  /// Set if the run was interleaved.
  std::optional<Words> Switches{};
};

/// What `shrink` made of one run.
struct Shrunk {
  Run Start;
  /// "shrunk", "passes", "independent", "unrepeatable", "interrupted" or
  /// "unknown".
  std::string Status;
  Reduction Same;
  /// Another failure, which fewer of the run's collections give.
  std::optional<Reduction> Other;
  bool Minimal = false;
  uint64_t Trials = 0;
};
void writeJson(const Shrunk &S, const std::string &Path);

} // namespace seedpoint::tool

#endif
