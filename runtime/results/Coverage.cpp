#include "results/Coverage.h"

#include "base/Random.h"
#include "results/ResultFile.h"

namespace seedpoint {
namespace {

uint64_t combine(uint64_t A, uint64_t B) {
  return splitmix64(splitmix64(A) ^ B);
}

uint64_t keyOf(const protocol::Place &Where) {
  return combine(Where.Image, Where.Offset) | 1;
}

uint64_t hashOf(const protocol::Place &Where) {
  bool InFile = Where.Image < protocol::MaxImages;
  return combine(InFile ? hashName(TheResults.libraryName(Where.Image))
                        : Where.Image,
                 Where.Offset);
}

} // namespace

uint64_t Coverage::mark(SafepointSite At, uint32_t Flags) {
  protocol::Place Where =
      At.Named ? protocol::Place{At.Value, protocol::NamedSite, 0}
               : TheResults.placeOf(At.Value - 1);
  // A call to sp_collect is no safepoint, so it is not one of the sites.
  if (!Flags && !Sites.find(keyOf(Where)))
    return hashOf(Where.Image == protocol::NoImage
                      ? protocol::Place{~0ULL, protocol::NoImage, 0}
                      : Where);
  Covered &Entry = Sites.insert(keyOf(Where));
  if (!Entry.Position) {
    Entry.Position = ++Counts.Known;
    if (Where.Image == protocol::NoImage)
      Where.Offset = SitesInNoImage++;
    Entry.Hash = hashOf(Where);
    Entry.Public.Where = Where;
  } else if (!(Flags & ~Entry.Public.Flags)) {
    return Entry.Hash;
  }
  uint32_t New = Flags & ~Entry.Public.Flags;
  Counts.Reached += (New & protocol::Reached) != 0;
  Counts.Collected += (New & protocol::Collected) != 0;
  Entry.Public.Flags |= New;
  SP_ASSERT(Counts.Collected <= Counts.Known && Counts.Reached <= Counts.Known);
  TheResults.listSite(Entry.Position - 1, Entry.Public);
  return Entry.Hash;
}

} // namespace seedpoint
