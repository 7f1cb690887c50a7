#include "collect/Startup.h"

#include "collect/Collector.h"
#include "collect/Configuration.h"
#include "inspect/Detectors.h"
#include "os/MemoryLimits.h"
#include "roots/Sites.h"
#include "roots/Sleepers.h"
#include "threads/Handshake.h"

namespace seedpoint {
namespace {

bool Started = false;

/// Protection never reuses an address, so it needs far more of them. The
/// tables that cover them count against `ulimit -v`.
size_t chooseSpan(const Settings &Chosen) {
  bool MayProtect = Chosen.Protect == Protection::Fault || Chosen.ForkPoint;
  size_t Span = size_t(1) << (MayProtect ? 43 : 41);
  while (Span / 32 > addressLimit() && Span > 64 * ChunkBytes)
    Span /= 2;
  return Span;
}

/// At start-up, and again at a fork point, where no other thread exists.
void applySettings() {
  TheHeap.Supply.Protect = schedule::settings().Protect;
  // It goes by the schedule, since no detector may change a run.
  if (schedule::settings().Schedule != Policy::None) {
    TheHeap.watchOldForEver();
    TheSleepers.MustReplay = true;
  }
  if (schedule::settings().Verify != Verification::Off)
    TheHeap.Remembered.StoresToCheck = SlotBuffer::Capacity;
  detect::start();
  if (ThisThread && schedule::counting())
    startCounting(*ThisThread);
}

constinit struct : run::Collector {
  void applySettings() override { seedpoint::applySettings(); }
  run::Diagnosis diagnose(const Trap &Signal) override {
    return detect::diagnose(Signal);
  }
  bool markCompiledSites(Coverage &Sites) override {
    forEachCompiledSite(
        [](uintptr_t Return, void *Into) {
          static_cast<Coverage *>(Into)->mark({Return, false},
                                              protocol::Compiled);
        },
        &Sites);
    return true;
  }
} ThisCollector;

[[gnu::constructor(101)]] void startBeforeMain() { startRuntime(); }

} // namespace

void startRuntime() {
  if (Started)
    return;
  Started = true;
  KeepErrno Kept;
  // An instrumented malloc that is called from here runs as it is.
  sp_mutator_v1.outside = SP_INSIDE;
  run::start();
  schedule::TheSchedule.CollectorAges = true;
  schedule::TheSchedule.CollectorCountsBytes = true;
  schedule::TheSchedule.CallbackStubs = addressOf(seedpointCallbacksBegin);
  schedule::TheSchedule.CallbackStubBytes =
      addressOf(seedpointCallbacksEnd) - addressOf(seedpointCallbacksBegin);
  const Settings &Chosen = schedule::settings();
  TheHeap.claim(chooseSpan(Chosen));
  TheHeap.ReusesHoles = Chosen.Schedule == Policy::None && !Chosen.ForkPoint;
  configureFromEnvironment();
  attachThread(0, schedule::counting());
  run::addCollector(ThisCollector);
  applySettings();
}

void attachNumberedThread(uint32_t Number) {
  // A handler would attach the thread a second time.
  BlockSignals Blocked;
  if (ThisThread)
    return;
  sp_mutator_v1.outside = SP_INSIDE;
  if (schedule::counting())
    schedule::attachThread(Number);
  attachThread(Number, schedule::counting());
}

} // namespace seedpoint
