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

/// What `shrink` made of one run.
struct Shrunk {
  Run Start;
  /// "shrunk", "passes", "independent", "unrepeatable" or "unknown".
  std::string Status;
  Words Schedule;
  bool Minimal = false;
  uint64_t Trials = 0;
  std::string Explanation;
  std::string Replay;
};
void writeJson(const Shrunk &S, const std::string &Path);

} // namespace seedpoint::tool

#endif
