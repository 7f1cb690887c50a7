// The globals of one unit of code.
//
// Any code may write a global, and none runs a barrier for it. So where many
// slots lie together, a minor collection asks the kernel which of their pages
// were written, and reads only those and the ones that hold young objects.
#ifndef SEEDPOINT_ROOTS_GLOBALTABLE_H
#define SEEDPOINT_ROOTS_GLOBALTABLE_H

#include "base/Vector.h"
#include "os/WrittenPages.h"
#include "roots/RootVisitor.h"

#include <span>

namespace seedpoint {

/// The pages that some table is watching. Asking about a page clears its
/// record, so two tables that list one variable must not both ask.
struct WatchedPages {
  struct Range {
    uintptr_t Begin, End;
  };
  Vector<Range> Taken;
  WrittenPages Kernel;
};

class GlobalTable {
public:
  /// Visits the globals, which are the same at each call, but not
  /// thread-locals.
  void scan(std::span<const sp_global> Globals, bool YoungOnly,
            WatchedPages &Watched, RootVisitor &Visitor);
  void release(WatchedPages &Watched);

private:
  /// A global, and the furthest end of it and those before it in its cluster.
  struct Member {
    const sp_global *Global;
    uintptr_t Reach;
  };
  /// Globals with no whole page between them.
  struct Cluster {
    size_t FirstMember, EndMember, Slots;
    /// The whole pages that are watched. Empty if the cluster is read in full.
    uintptr_t Begin, End;
    /// Where its bits start in ToRead.
    size_t FirstWord;
  };

  void findClusters(std::span<const sp_global> Globals, WatchedPages &Watched);
  void chooseWatchedPages(Cluster &C, WatchedPages &Watched);
  bool visitRange(const Cluster &C, uintptr_t Begin, uintptr_t End,
                  RootVisitor &Visitor) const;
  void scanWritten(const Cluster &C, WatchedPages &Watched,
                   RootVisitor &Visitor);

  bool Examined = false;
  /// By address. These are empty if the unit has few slots.
  Vector<Member> Members;
  Vector<Cluster> Clusters;
  /// A bit for each watched page that the next minor collection must read.
  Vector<uint64_t> ToRead;
};

} // namespace seedpoint

#endif
