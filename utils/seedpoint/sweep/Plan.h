// Chooses the schedule of a seed's run.
#ifndef SEEDPOINT_SWEEP_PLAN_H
#define SEEDPOINT_SWEEP_PLAN_H

#include "results/Protocol.h"

#include <optional>
#include <string_view>

namespace seedpoint::tool {

struct Plan {
  bool Guided;
  std::optional<double> Rate;
};

/// Reads only the seed, the options and the control's counts: no clock and no
/// other seed. So a seed's run is the same in any sweep and on any machine.
Plan planSeed(uint64_t Seed, std::string_view Policy,
              std::optional<double> Rate, const protocol::Counters &Control);

} // namespace seedpoint::tool

#endif
