// A forked child shares each open file's position with its parent, so one
// child's reading would move the next one's start.
#ifndef SEEDPOINT_OS_OPENFILES_H
#define SEEDPOINT_OS_OPENFILES_H

#include "base/Vector.h"

namespace seedpoint {

class OpenFiles {
public:
  /// Lists the regular files that are open for reading, above the standard
  /// three. A log stays shared, so that runs do not write over each other.
  OpenFiles();

  /// For a child: opens each again, at the same descriptor and position. A file
  /// that cannot be opened again stays shared.
  void separate();

private:
  Vector<int> Descriptors;
};

} // namespace seedpoint

#endif
