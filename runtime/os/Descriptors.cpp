#include "os/Descriptors.h"

#include "base/Bits.h"
#include "base/Print.h"
#include "base/Random.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>

namespace seedpoint {

uint64_t descriptorLimit() {
  KeepErrno Kept;
  rlimit Limit = {};
  return getrlimit(RLIMIT_NOFILE, &Limit) == 0 ? least(Limit.rlim_cur, INT_MAX)
                                               : INT_MAX;
}

uint64_t estimateOpenDescriptors(uint64_t End, uint64_t Stride) {
  KeepErrno Kept;
  uint64_t Open = 0;
  for (uint64_t First = 0; First < End; First += Stride) {
    uint64_t Count = least(Stride, End - First);
    // Even steps could keep time with a pattern in what the program holds.
    if (fcntl(int(First + splitmix64(First) % Count), F_GETFD) >= 0)
      Open += Count;
  }
  return Open;
}

} // namespace seedpoint
