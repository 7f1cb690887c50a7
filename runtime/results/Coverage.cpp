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

protocol::Place placeOf(SafepointSite At) {
  if (At.Named)
    return {At.Value, protocol::NamedSite, 0};
  return At.Value ? TheResults.placeOf(At.Value - 1)
                  : protocol::Place{0, protocol::NoFrame, 0};
}

} // namespace

uint32_t Coverage::listFrame(uint32_t Callee, SafepointSite At) {
  protocol::Place Where = placeOf(At);
  uint32_t &Number = FrameNumbers.insert(combine(Callee, keyOf(Where)) | 1);
  if (Number)
    return Number;
  if (Where.Image == protocol::NoImage)
    Where.Offset = FramesInNoImage++;
  Frames.resize(Number = ++Listed);
  Frames.back() = {Where, protocol::ContextFrame, Callee};
  TheResults.listSite(Number - 1, Frames.back());
  return Number;
}

void Coverage::markContext(uint32_t Frame, uint32_t Flags) {
  if (!Frame)
    return;
  protocol::Site &Last = Frames[Frame - 1];
  uint32_t New = Flags & ~Last.Flags;
  Counts.Contexts += (New & protocol::Reached) != 0;
  Counts.ContextsCollected += (New & protocol::Collected) != 0;
  Last.Flags |= New;
  TheResults.listSite(Frame - 1, Last);
}

uint64_t Coverage::mark(SafepointSite At, uint32_t Flags) {
  protocol::Place Where = placeOf(At);
  // A call to sp_collect is no safepoint, so it is not one of the sites.
  if (!Flags && !Sites.find(keyOf(Where)))
    return hashOf(Where.Image == protocol::NoImage
                      ? protocol::Place{~0ULL, protocol::NoImage, 0}
                      : Where);
  Covered &Entry = Sites.insert(keyOf(Where));
  if (!Entry.Position) {
    Entry.Position = ++Listed;
    ++Counts.Known;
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
