#include "run/Coverage.h"

#include "base/AddressMap.h"
#include "run/Results.h"
#include "schedule/Random.h"
#include "schedule/Schedule.h"

namespace seedpoint::schedule {
namespace {

struct Covered {
  wire::Site Public;
  uint64_t Hash;
  size_t Position; ///< From 1, by first mention.
};

/// Keyed by image and offset, so a library that is loaded again adds nothing.
AddressMap<Covered> Sites;
SiteCounts Counts;
uint64_t SitesInNoImage = 0;

uint64_t combine(uint64_t A, uint64_t B) {
  return splitmix64(splitmix64(A) ^ B);
}

uint64_t keyOf(const wire::Place &Where) {
  return combine(Where.Image, Where.Offset) | 1;
}

uint64_t hashOf(const wire::Place &Where) {
  bool InFile = Where.Image < wire::MaxImages;
  return combine(InFile ? hashName(libraryName(Where.Image)) : Where.Image,
                 Where.Offset);
}

} // namespace

uint64_t markSite(Site At, uint32_t Flags) {
  wire::Place Where = At.Named ? wire::Place{At.Value, wire::NamedSite, 0}
                               : placeOf(At.Value - 1);
  // A call to sp_collect is no safepoint, so it is not one of the sites.
  if (!Flags && !Sites.find(keyOf(Where)))
    return hashOf(Where.Image == wire::NoImage
                      ? wire::Place{~0ULL, wire::NoImage, 0}
                      : Where);
  Covered &Entry = Sites.insert(keyOf(Where));
  if (!Entry.Position) {
    Entry.Position = ++Counts.Known;
    if (Where.Image == wire::NoImage)
      Where.Offset = SitesInNoImage++;
    Entry.Hash = hashOf(Where);
    Entry.Public.Where = Where;
  } else if (!(Flags & ~Entry.Public.Flags)) {
    return Entry.Hash;
  }
  uint32_t New = Flags & ~Entry.Public.Flags;
  Counts.Reached += (New & wire::Reached) != 0;
  Counts.Collected += (New & wire::Collected) != 0;
  Entry.Public.Flags |= New;
  listSite(Entry.Position - 1, Entry.Public);
  return Entry.Hash;
}

void markCompiledSites() {
  ListCompiledSites([](uintptr_t Return,
                       void *) { markSite({Return, false}, wire::Compiled); },
                    nullptr);
}

SiteCounts countSites() { return Counts; }

} // namespace seedpoint::schedule
