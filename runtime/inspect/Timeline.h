// Tells the program's listener, and a file in Chrome's trace format, about each
// collection. Callers hold the heap's mutex.
#ifndef SEEDPOINT_INSPECT_TIMELINE_H
#define SEEDPOINT_INSPECT_TIMELINE_H

#include <seedpoint/gc.h>

#include <limits.h>
#include <sys/types.h>

namespace seedpoint::inspect {

/// CLOCK_MONOTONIC. It is for reports: no choice depends on it.
uint64_t nanoseconds();

/// The phases of the collection that is running. Each lasts until the next.
class PhaseLog {
public:
  /// Until the next reset, an inactive log reads no clock.
  void reset(bool Active, uint64_t Now);
  void begin(const char *Name) {
    if (Count) [[unlikely]]
      add(Name);
  }
  /// Gives the event its phases, the last of which ends with it.
  void finish(sp_event &Event);

private:
  void add(const char *Name);

  sp_phase Phases[16] = {};
  size_t Count = 0;
};

class Timeline {
public:
  bool isWanted() const { return Listener || *Path; }
  void listen(sp_listener New, void *NewContext) {
    Listener = New, Context = NewContext;
  }
  /// Starts a new file. Returns 0, or an errno value and keeps the old one.
  int open(const char *NewPath);
  void publish(const sp_event &Event);

private:
  int adopt(const char *Name);
  bool ownsDescriptor() const;
  int append(const sp_event &Event);

  sp_listener Listener = nullptr;
  void *Context = nullptr;
  char Path[PATH_MAX] = {};
  /// For a name that is being tried. The caller may be on a fiber's small
  /// stack.
  char Scratch[PATH_MAX] = {};
  /// The process that opened the file.
  pid_t Writer = 0;
  int Descriptor = -1;
  dev_t Device = 0;
  ino_t Inode = 0;
};

inline constinit Timeline TheTimeline;

} // namespace seedpoint::inspect

#endif
