#include "collect/Configuration.h"

#include "collect/Collector.h"
#include "inspect/Timeline.h"
#include "run/Run.h"

#include <string.h>
#include <sys/auxv.h>

namespace seedpoint {
namespace {

/// What is in effect. The heap's mutex guards it.
constinit HeapSizes Sizes;
/// Atomic.
const char *OutOfMemoryPath = nullptr;

/// Whoever starts a set-user-ID program must not choose files for it to write.
const char *trusted(const char *Path) {
  return Path && !getauxval(AT_SECURE) ? Path : nullptr;
}

} // namespace

void configureFromEnvironment() {
  const Settings &Given = run::TheRun.Wanted;
  Sizes = {Given.HeapLimit, Given.Nursery, Given.Headroom};
  Sizes.Threads = Given.GCThreads;
  TheCollector.Pace.start(Sizes);
  OutOfMemoryPath = trusted(Given.OomDump);
  if (const char *Path = trusted(Given.Timeline))
    if (int Error = inspect::TheTimeline.open(Path))
      print("warning: cannot write SEEDPOINT_TIMELINE='%s': %s", Path,
            strerrordesc_np(Error));
}

int configure(const char *Name, const char *Value) {
  Settings Asked;
  if (int Error = readHeapSetting(Name, Value, Asked))
    return Error;
  const Settings &Given = run::TheRun.Wanted;
  if (Asked.Timeline && !trusted(Given.Timeline))
    return inspect::TheTimeline.open(Asked.Timeline);
  if (Asked.OomDump && !trusted(Given.OomDump))
    __atomic_store_n(&OutOfMemoryPath, Asked.OomDump, __ATOMIC_RELEASE);
  auto Resize = [](uint64_t &Size, uint64_t ByCode, uint64_t ByEnvironment) {
    if (!ByCode || ByEnvironment)
      return;
    Size = ByCode;
    TheCollector.Pace.resize(Sizes);
  };
  Resize(Sizes.Limit, Asked.HeapLimit, Given.HeapLimit);
  Resize(Sizes.Nursery, Asked.Nursery, Given.Nursery);
  Resize(Sizes.Headroom, Asked.Headroom, Given.Headroom);
  Resize(Sizes.Threads, Asked.GCThreads, Given.GCThreads);
  return 0;
}

const char *takeOutOfMemoryPath() {
  return __atomic_exchange_n(&OutOfMemoryPath, nullptr, __ATOMIC_ACQUIRE);
}

} // namespace seedpoint
