#include "collect/EphemeronTable.h"

#include "base/Bits.h"

namespace seedpoint {

void EphemeronTable::add(Ref Ephemeron) {
  SP_CHECK(Found.size() < UINT32_MAX, "more than 2^32 ephemerons are alive");
  Found.push({Ephemeron, Ref()});
  Next.push(0);
  push(Ready, Found.size());
}

EphemeronTable::Link &EphemeronTable::bucketOf(Ref Key) const {
  uint64_t Hash = Key.address() * 0x9e3779b97f4a7c15 >> 32;
  return Buckets[Hash * Buckets.size() >> 32];
}

/// The old buckets go first, so that the two never take memory together.
void EphemeronTable::grow() {
  Link All = 0;
  for (Link &Bucket : Buckets)
    while (Bucket)
      push(All, pop(Bucket));
  Buckets.release();
  Buckets.resize(greatest(Waiting, 1024));
  while (All) {
    Link Item = pop(All);
    push(bucketOf(Found[Item - 1].Key), Item);
  }
}

void EphemeronTable::postponeNext(Ref Key) {
  if (++Waiting > 2 * Buckets.size())
    grow();
  Found[Ready - 1].Key = Key;
  push(bucketOf(Key), pop(Ready));
}

void EphemeronTable::wake(Ref Key) {
  for (Link *Rest = &bucketOf(Key); *Rest;) {
    if (Found[*Rest - 1].Key == Key) {
      push(Ready, pop(*Rest));
      --Waiting;
    } else {
      Rest = &Next[*Rest - 1];
    }
  }
}

void EphemeronTable::clear() {
  Found.shrink();
  Next.shrink();
  Buckets.release();
  Waiting = Ready = 0;
}

} // namespace seedpoint
