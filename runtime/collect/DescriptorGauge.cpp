#include "collect/DescriptorGauge.h"

#include "os/Descriptors.h"

namespace seedpoint {

/// However high the process's limit is, the system has one too. So the room is
/// at most this much more than the descriptors in use.
static constexpr uint64_t MostSpare = 4096;
static constexpr uint64_t UsualLimit = 1024;

void DescriptorGauge::read(const Heap &H) {
  uint64_t Limit = descriptorLimit();
  if (H.ReusesHoles) {
    uint64_t End = least(Limit, 2 * (Open + MostSpare));
    uint64_t Free = End - least(End, Open);
    Open = estimateOpenDescriptors(End, greatest(Free / 32, End / 1024 + 1));
  } else {
    // A schedule must replay in a process that has inherited other descriptors,
    // so each owner is taken to hold one. Too many owners disprove that.
    Limit = least(Limit, UsualLimit);
    Open = H.Finalizers.size() + H.ReadyFinalizers.size();
    Limit = least(Fewest, Open) < Limit - Limit / 16 ? Limit : 0;
  }
  Fewest = least(Fewest, Open);
  uint64_t Room = least(Limit - least(Limit, Fewest), Fewest + MostSpare);
  uint64_t Used = least(Open - Fewest, Room);
  // An owner may hold several.
  OwnersUntilReading = Limit ? least((Room - Used) / 16, 64) : 64;

  bool IsLow = 2 * Used > Room;
  // The owners may have died young, so a minor collection is tried first.
  if (4 * Used > 3 * Room)
    Needed = WholeMarking;
  else if (IsLow && Needed < Slice)
    Needed = WasLow ? Slice : Minor;
  WasLow = IsLow;
}

} // namespace seedpoint
