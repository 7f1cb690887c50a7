// An explicit schedule: the values of SEEDPOINT_AT, SEEDPOINT_AT_CODE and
// SEEDPOINT_SWITCHES.
#ifndef SEEDPOINT_SETTINGS_PLAN_H
#define SEEDPOINT_SETTINGS_PLAN_H

#include "results/Protocol.h"
#include "settings/Values.h"

namespace seedpoint::schedule {

struct PlannedCollection {
  uint64_t Safepoint;
  uint32_t Thread;
  protocol::Kind What;
  bool Break;
};

struct CodeRange {
  Span Image; ///< Empty for the executable.
  uint64_t Begin, End;
  protocol::Kind What;
};

/// Its memory lasts as long as the process, and so must the text it reads.
class Plan {
public:
  /// Each takes a list, or @FILE. On failure its part of the plan is empty.
  bool readCollections(const char *Value);
  bool readCode(const char *Value);
  bool readSwitches(const char *Value);

  /// A thread's first collection at or after a safepoint, or null.
  const PlannedCollection *from(uint32_t Thread, uint64_t Safepoint) const;
  /// A thread's first switch at or after a step, or null.
  const protocol::Switch *switchFrom(uint32_t Thread, uint64_t Step) const;
  /// Image is a library's file name, or empty for the executable.
  protocol::Kind kindAt(const char *Image, uint64_t Offset) const;

private:
  PlannedCollection *Collections = nullptr;
  size_t CollectionCount = 0;
  CodeRange *Ranges = nullptr;
  size_t RangeCount = 0;
  protocol::Switch *Switches = nullptr;
  size_t SwitchCount = 0;
};

} // namespace seedpoint::schedule

#endif
