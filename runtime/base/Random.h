// Seeded draws and hashes. They are integer arithmetic, so they are the
// same on every machine and under every rounding mode.
#ifndef SEEDPOINT_BASE_RANDOM_H
#define SEEDPOINT_BASE_RANDOM_H

#include <stdint.h>

namespace seedpoint {

/// The generator's output for a state.
constexpr uint64_t splitmix64(uint64_t State) {
  uint64_t Z = State + 0x9e3779b97f4a7c15;
  Z = (Z ^ Z >> 30) * 0xbf58476d1ce4e5b9;
  Z = (Z ^ Z >> 27) * 0x94d049bb133111eb;
  return Z ^ Z >> 31;
}

/// A seed's draw for one safepoint.
constexpr uint64_t drawFor(uint64_t Seed, uint64_t Safepoint) {
  return splitmix64(splitmix64(Seed) ^ Safepoint);
}

/// FNV-1a.
constexpr uint64_t hashName(const char *Name) {
  uint64_t Hash = 0xcbf29ce484222325;
  for (; *Name; ++Name)
    Hash = (Hash ^ uint8_t(*Name)) * 0x100000001b3;
  return Hash;
}

} // namespace seedpoint

#endif
