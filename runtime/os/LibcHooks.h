// Replaces functions of the C library in a running process. Nothing is defined
// under their names, so a process that does not ask for this pays nothing.
//
// The effect is as if the library's own definitions had changed: it holds for
// code that is loaded later too, and whoever interposes on the library, such as
// a sanitizer, still comes first. The library's calls to itself are unchanged.
#ifndef SEEDPOINT_OS_LIBCHOOKS_H
#define SEEDPOINT_OS_LIBCHOOKS_H

#include <stddef.h>

namespace seedpoint {

struct LibcHook {
  const char *Name;
  void *Replacement;
  /// Set to the library's function before the replacement can be called.
  void *Original;
};

/// Returns null, or why it cannot be done. Some functions may then have been
/// replaced. Original is the address of a function pointer in each hook.
const char *installLibcHooks(const LibcHook *Hooks, size_t Count);

} // namespace seedpoint

#endif
