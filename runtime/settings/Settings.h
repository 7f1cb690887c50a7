// The SEEDPOINT_* environment. One table in Settings.cpp names every variable
// and its parser; docs/settings.md is the reference.
#ifndef SEEDPOINT_SETTINGS_SETTINGS_H
#define SEEDPOINT_SETTINGS_SETTINGS_H

#include "base/Print.h"
#include "settings/Plan.h"

#include <stdint.h>

namespace seedpoint {

enum class Policy : uint8_t { None, Uniform, Guided, Exhaustive, Explicit };
inline constexpr const char *PolicyNames[] = {"none", "uniform", "guided",
                                              "exhaustive", "explicit"};
enum class Protection : uint8_t { Off, Poison, Fault };
enum class Verification : uint8_t { Off, Budgeted, Always };

/// SEEDPOINT_EXPLAIN: 1, or store:COLLECTION:SLOT to watch a slot as well.
struct Explanation {
  bool Wanted = false;
  /// The watch starts once this many collections, of any cause, have ended.
  uint64_t Collection = 0;
  /// The slot's distance from the start of the heap, or 0 for no watch.
  uint64_t Slot = 0;
};

/// What is in effect, once defaults and invalid values are settled.
struct Settings {
  Policy Schedule = Policy::None;
  Protection Protect = Protection::Off;
  Verification Verify = Verification::Off;
  bool Stats = false;
  bool Trace = false;
  bool ForkPoint = false;
  bool Interleave = false;
  uint64_t Seed = 0;
  Probability Rate;
  /// Which of how many runs an exhaustive one is, counting from 1.
  uint64_t ShareIndex = 1, ShareCount = 1;
  uint64_t Pace = 0;
  uint64_t HeapLimit = 0; ///< 0 when unset.
  uint64_t Nursery = 0;   ///< 0 when unset.
  uint64_t AtDepth = 0;   ///< 0 when unset.
  uint64_t Headroom = 0;  ///< In percent; 0 when unset.
  uint64_t GCThreads = 0; ///< 0 when unset.
  Explanation Explain;
  /// These are null when unset.
  const char *RateText = nullptr;
  const char *At = nullptr;
  const char *AtCode = nullptr;
  const char *Switches = nullptr;
  const char *Input = nullptr;
  const char *Symbolizer = nullptr;
  const char *OomDump = nullptr;
  const char *Timeline = nullptr;
  schedule::Plan Plan; ///< From At, AtCode and Switches.

  bool isSeeded() const {
    return Schedule != Policy::None && Schedule != Policy::Explicit;
  }
};

/// Reads an environment, and warns about what is invalid or unknown.
Settings readSettings(char *const *Environment);

/// Reads one of the settings that a program may give, by its name without the
/// prefix. Returns 0, ENOTSUP for any other name, or EINVAL.
int readHeapSetting(const char *Name, const char *Value, Settings &Into);

/// Adds `NAME=value ` for every setting that a replay needs.
void addReplaySettings(Text &Out, const Settings &From);

} // namespace seedpoint

#endif
