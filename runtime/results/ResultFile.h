// What a run has done so far. Under a supervisor this is the shared result
// file; otherwise it is private memory of the same shape.
#ifndef SEEDPOINT_RESULTS_RESULTFILE_H
#define SEEDPOINT_RESULTS_RESULTFILE_H

#include "results/Protocol.h"

#include <sys/uio.h>

namespace seedpoint {

class ResultFile {
public:
  protocol::Result &contents() { return Published ? *Published : Private; }
  bool isSupervised() const { return Published; }
  /// Whether another process of the same run has claimed the file.
  bool isGuest() const { return Host; }

  protocol::Census &census() { return (Host ? *Host : contents().Others).Met; }

  /// Writes results to this file from now on, and closes the descriptor. If
  /// another process has claimed the file, this one becomes a guest.
  void claim(int Descriptor);
  /// Becomes a guest of the run whose file this is, if it has begun.
  void join(const char *Path);
  /// Makes a guest of the child of the program's own fork. The safepoints so
  /// far are its parent's to report.
  void leave(uint64_t Safepoints);

  /// Whether the supervisor has asked this, of all the run's processes.
  bool wants(protocol::Wish What) const { return Wishes & What; }

  /// Where notices go from now on.
  void setPath(const char *Path);
  /// Appends a notice, if there is a path. Async-signal-safe.
  void notify(protocol::Topic About, int Value, iovec Body = {});

  /// These do nothing unless the process is a guest. Async-signal-safe.
  void shareFinding(const protocol::Finding &Found);
  void shareWork(bool Scheduled, uint64_t Moved, bool Effective);
  /// Takes the process's total, and adds what it has not yet shared.
  void shareSafepoints(uint64_t Total);

  /// Only one thread at a time may call these.
  void listEntry(const protocol::Entry &Collection);
  void listSite(size_t Index, const protocol::Site &Site);

  /// The image and offset of an address. Async-signal-safe.
  protocol::Place placeOf(uintptr_t Address);
  /// An image's file name without folders, or "" for the executable.
  const char *libraryName(uint32_t Image);

private:
  template <class T> T *arrayAt(size_t Offset) {
    return reinterpret_cast<T *>(reinterpret_cast<char *>(Published) + Offset);
  }
  uint32_t imageIndex(const char *Name);
  void readWishes(protocol::Result &Shared);
  void becomeGuest(protocol::Result &Shared, size_t Bytes);

  protocol::Result Private = {};
  protocol::Result *Published = nullptr;
  /// Set in a guest, whose own results are private.
  protocol::Guests *Host = nullptr;
  uint64_t SharedSafepoints = 0;
  /// Read once, because the program can write over the mapping.
  uint64_t SiteCapacity = 0, EntryCapacity = 0;
  uint32_t Wishes = 0;
  uint64_t NoticeLimit = 0;
  char NoticePath[256] = {};
  /// A hash of each image's name as the loader has it, which may be relative.
  uint64_t ImageNames[protocol::MaxImages] = {};
};

extern constinit ResultFile TheResults;

} // namespace seedpoint

#endif
