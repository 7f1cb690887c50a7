// Tells standard error how far a sweep is: on one live line on a terminal, and
// otherwise in a plain line now and then.
#ifndef SEEDPOINT_SWEEP_PROGRESS_H
#define SEEDPOINT_SWEEP_PROGRESS_H

#include "report/Report.h"

#include <chrono>
#include <mutex>

namespace seedpoint::tool {

class Progress {
public:
  Progress(uint64_t Planned, bool Quiet);

  /// Counts a run, and announces the first with each cause. Any thread may.
  void add(const Run &R);
  /// Prints a line of its own. Any thread may.
  void say(const std::string &Line);
  /// Call several times a second.
  void tick();
  /// Leaves the final counts, and returns them.
  Tally finish();

private:
  double elapsed() const;
  std::string status() const;
  void draw(const std::string &Line, const char *Ending);
  void printLine(const std::string &Line);

  const uint64_t Planned;
  const bool Quiet;
  const bool Live;
  const std::chrono::steady_clock::time_point Start;
  std::mutex Mutex;
  Tally Counts;
  /// The causes that have been announced.
  std::set<std::string> Failures, Troubles;
  double LastLine = 0;
  size_t Drawn = 0;
};

} // namespace seedpoint::tool

#endif
