// A run: one process under one set of settings, from start-up or from the fork
// point to its exit.
#ifndef SEEDPOINT_RUN_RUN_H
#define SEEDPOINT_RUN_RUN_H

#include "os/Signals.h"
#include "schedule/Schedule.h"

namespace seedpoint::run {

enum class Diagnosis {
  Unrelated, ///< The program's own handler decides.
  Handled,   ///< The instruction can be tried again.
  Reported   ///< It is fatal, and has been described.
};

/// A collector whose program is being run: Seedpoint's, or a runtime's own. The
/// process can reach the fork point, crash or exit without calling it, so the
/// run is given this to ask at those three moments.
class Collector {
public:
  /// Called at the fork point, once the run's settings are in effect.
  virtual void applySettings() {}
  /// Sees each fatal signal before any handler of the program's does.
  virtual Diagnosis diagnose(const Trap &) { return Diagnosis::Unrelated; }
  /// Marks the sites that a compiler listed. False if none lists them.
  virtual bool markCompiledSites(Coverage &) { return false; }

  Collector *Next = nullptr;

protected:
  ~Collector() = default;
};

struct State {
  /// What the environment asks for. These become the schedule's settings when
  /// the run begins, so the two differ during a warm-up.
  Settings Wanted;
  Collector *Collectors = nullptr;
  bool Started = false;
  bool PastForkPoint = false;
  int ServerSocket = -1;
  /// The process that printed the start line, until it has printed the summary.
  /// A child of fork or vfork inherits this, and so knows to print none.
  pid_t OwesSummary = 0;
  pid_t OwesExitNotice = 0;
};

inline constinit State TheRun;

/// Reads the settings, prints the seed, and under a sweep serves forks. A
/// constructor calls it; so must whatever may run earlier. Later calls are
/// free.
void start();

/// The program's frame, for an exported function that is not inlined.
[[gnu::always_inline]] inline Frame callerFrame() {
  Frame Caller;
  captureFrame(Caller);
  SP_CHECK(stepFrame(Caller) == Step::Caller,
           "the schedule library has lost its unwind tables: link with "
           "--eh-frame-hdr, and keep .eh_frame");
  return Caller;
}

/// Call once for each collector, from one thread at a time.
void addCollector(Collector &New);

} // namespace seedpoint::run

#endif
