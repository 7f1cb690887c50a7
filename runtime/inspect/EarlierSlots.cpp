#include "inspect/EarlierSlots.h"

#include "base/Random.h"

namespace seedpoint::detect {

static uint64_t keyOf(Ref Holder, Ref Target) {
  return splitmix64(splitmix64(Holder.address()) ^ Target.address()) | 1;
}

void EarlierSlots::forget() {
  for (const Shadow &Each : Shadows)
    Positions.erase(Each.Start);
  Shadows.clear();
  Traced.clear();
}

EarlierSlots::Shadow *EarlierSlots::find(uintptr_t Start) {
  if (Latest < Shadows.size() && Shadows[Latest].Start == Start)
    return &Shadows[Latest];
  const size_t *Position = Positions.find(Start);
  return Position ? &Shadows[Latest = *Position] : nullptr;
}

void EarlierSlots::note(Slot Field, Ref Target) {
  uintptr_t Start = alignDown(Field.address(), BlockBytes);
  Shadow *Block = find(Start);
  if (!Block) {
    Positions.insert(Start) = Shadows.size();
    Shadows.resize(Shadows.size() + 1);
    Block = &Shadows.back();
    Block->Start = Start;
    Block->Noted = {};
  }
  Block->Noted.add(Field.address());
  Block->Targets[wordIndex(Field.address())] = Target.address();
}

const uintptr_t *EarlierSlots::targetOf(Slot Field) {
  const Shadow *Block = find(alignDown(Field.address(), BlockBytes));
  return Block && Block->Noted.has(Field.address())
             ? &Block->Targets[wordIndex(Field.address())]
             : nullptr;
}

bool EarlierSlots::hasChanged(Slot Field, Ref Target) {
  const uintptr_t *Earlier = targetOf(Field);
  return Earlier && *Earlier != Target.address();
}

bool EarlierSlots::isNewInUnion(Ref Holder, Slot Field, Ref Target) {
  const uintptr_t *Earlier = targetOf(Field);
  return Earlier ? *Earlier != Target.address()
                 : targetOf(headerSlot(Holder)) != nullptr;
}

void EarlierSlots::noteTracer(Ref Holder) { noteTraced(Holder, Ref()); }

void EarlierSlots::noteTraced(Ref Holder, Ref Target) {
  Traced.insert(keyOf(Holder, Target)) = true;
}

bool EarlierSlots::isNewlyTraced(Ref Holder, Ref Target) const {
  return Traced.find(keyOf(Holder, Ref())) &&
         !Traced.find(keyOf(Holder, Target));
}

} // namespace seedpoint::detect
