// Holds a sweep's runs on disk, so that its memory does not grow with them.
#ifndef SEEDPOINT_SWEEP_RUNSTORE_H
#define SEEDPOINT_SWEEP_RUNSTORE_H

#include "report/Report.h"
#include "support/Files.h"

#include <mutex>

namespace seedpoint::tool {

/// Runs arrive in any order, from any thread, and are read back in order.
class RunStore {
public:
  RunStore(size_t Cases, uint64_t RunsPerCase);

  void store(size_t Case, uint64_t Rank, const Run &R);
  void forEach(const RunVisitor &Visit) const;

private:
  /// The index file has one of these for each rank of each case.
  struct Extent {
    uint64_t Offset;
    uint64_t Size; // 0 if the run was never made
  };
  uint64_t indexOffset(size_t Case, uint64_t Rank) const {
    return (Case * RunsPerCase + Rank) * sizeof(Extent);
  }

  const uint64_t RunsPerCase;
  Descriptor Records;
  Descriptor Index;
  /// The runs that the disk had no room for, by their offset in the index.
  std::map<uint64_t, std::string> InMemory;
  std::mutex Mutex;
  std::vector<uint64_t> RanksUsed;
  uint64_t End = 0;
};

} // namespace seedpoint::tool

#endif
