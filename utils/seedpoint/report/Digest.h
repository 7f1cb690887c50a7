// What a person wants to know of many runs. One pass makes it, in memory that
// does not grow with the number of seeds.
#ifndef SEEDPOINT_REPORT_DIGEST_H
#define SEEDPOINT_REPORT_DIGEST_H

#include "report/Report.h"

namespace seedpoint::tool {

/// Runs with one verdict and cause, and for failures one place.
class Group {
public:
  explicit Group(Run First) : First(std::move(First)) {}

  void add(const Run &R);
  const Run &first() const { return First; }
  uint64_t size() const { return Size; }

  /// Each file with its seeds; the file is empty outside a corpus.
  struct Member {
    std::string Label;
    SeedSet Seeds;
  };
  const std::vector<Member> &members() const { return Members; }
  uint64_t unlisted() const { return Unlisted; }

private:
  Run First;
  std::vector<Member> Members;
  uint64_t Size = 0;
  uint64_t Unlisted = 0;
};

struct FileProfile {
  std::string File;
  uint64_t Runs = 0;
  uint64_t Safepoints = 0;
  double Seconds = 0;
};

struct Digest {
  explicit Digest(const Report &R);

  /// Of fail, infra and timeout runs, in that order.
  std::vector<Group> Groups;
  /// Such runs that came after too many groups.
  uint64_t Ungrouped = 0;
  /// Over the runs that finished, since only those show anything.
  Counters Totals;
  /// The fewest seeds that passed for any input that passed at all.
  uint64_t LeastPasses = 0;
  /// Every seed of an input made the same collections.
  bool OneSchedule = true;
  std::vector<FileProfile> SlowestFirst;
};

} // namespace seedpoint::tool

#endif
