// A library that knows nothing of Seedpoint, and is built without the plugin.
#include <stdint.h>

uint64_t foreign_fold(uint64_t (*step)(uint64_t), uint64_t n) {
  return step(n) + 3 * step(n + 1);
}

// Reads and writes its argument on both sides of a call that may collect.
void foreign_update(uint64_t *number, uint64_t (*step)(uint64_t)) {
  uint64_t before = *number;
  uint64_t added = step(before);
  *number += before + added;
}
