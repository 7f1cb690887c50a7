// Finds the FDE of an address, and says whether what it reads may be cached.
//
// Code can be unloaded with no word to us, and other code loaded in its place.
// So a rule is cached only for code that the program started with, or whose
// owner has promised to call releaseCode. Other code is read afresh each time.
#ifndef SEEDPOINT_UNWIND_UNWINDTABLES_H
#define SEEDPOINT_UNWIND_UNWINDTABLES_H

#include "unwind/UnwindEntry.h"

namespace seedpoint {

enum class Lifetime { NotFound, Transient, Stable };

/// Looks in the loaded images, then in retained code, and then, if the process
/// has the system unwinder, in what __register_frame was given.
Lifetime findUnwindEntry(uintptr_t Address, UnwindEntry &Entry);

struct LoadedImage {
  const void *Identity; ///< The same for every address of one image.
  uintptr_t Begin, End; ///< Of the program itself, perhaps only one segment.
  uintptr_t Bias;       ///< What loading added to the file's addresses.
  const char *Path;     ///< Empty for the program itself.
  bool Permanent;       ///< It cannot be unloaded before this code is.
};

/// Async-signal-safe, and takes no lock.
bool findLoadedImage(uintptr_t Address, LoadedImage &Image);

struct RetainedCode {
  uintptr_t Begin, End;
  const uint8_t *FDE; ///< Null for a whole image, which has its own index.
  const void *Owner;
};

void retainCode(const RetainedCode *Ranges, size_t Count);
void releaseCode(const void *Owner);

} // namespace seedpoint

#endif
