#include "detect/GuardedBlocks.h"

#include "base/Bits.h"
#include "base/Pages.h"
#include "base/Print.h"
#include "base/Random.h"

#include <sys/mman.h>

namespace seedpoint::detect {
namespace {

/// Each live block may be a mapping of its own. Linux allows a process 65,530,
/// and the program needs some too.
constexpr size_t MostLive = 24000;
/// A larger block might be one that malloc would refuse, as the program
/// expects.
constexpr size_t LargestBlock = 64 << 20;
constexpr size_t MappedAtOnce = 1 << 20;

} // namespace

void *GuardedBlocks::allocate(size_t Bytes) {
  if (Refused || Live == MostLive || Bytes > LargestBlock)
    return nullptr;
  size_t End = Used + alignUp(Bytes, pageSize());
  if (End > Mapped) {
    size_t More = alignUp(End - Mapped, MappedAtOnce);
    // The address is a hint, so nothing of the program's is overwritten.
    auto *Wanted = reinterpret_cast<void *>(Base + Mapped);
    void *Got = mmap(Wanted, More, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Refused = Got != Wanted || Mapped + More > Span;
    if (Refused) {
      if (Got != MAP_FAILED)
        munmap(Got, More);
      return nullptr;
    }
    // A huge page would be split again by the first block that is freed.
    madvise(Got, More, MADV_NOHUGEPAGE);
    Mapped += More;
  }
  // If every block began a page, a table that hashes addresses would put them
  // all in one bucket.
  size_t Places = (End - Used - Bytes) / alignof(max_align_t) + 1;
  size_t Offset = splitmix64(Used) % Places * alignof(max_align_t);
  auto *Block = reinterpret_cast<void *>(Base + Used + Offset);
  Used = End;
  ++Live;
  return Block;
}

void GuardedBlocks::release(uintptr_t Block, size_t Bytes) {
  SP_ASSERT(contains(Block) && Live);
  --Live;
  munmap(reinterpret_cast<void *>(alignDown(Block, pageSize())),
         alignUp(Bytes, pageSize()));
}

} // namespace seedpoint::detect
