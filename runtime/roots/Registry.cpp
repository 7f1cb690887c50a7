#include "roots/Registry.h"

#include "base/AddressMap.h"
#include "roots/GlobalRoots.h"
#include "unwind/UnwindTables.h"

#include <stdlib.h>

namespace seedpoint {

constinit pthread_mutex_t CodeLock = PTHREAD_MUTEX_INITIALIZER;

namespace {

CodeUnit *Units, *UnitsWithGlobals;
uint64_t LastSerial;

/// Most programs have no more images than this, and start with no allocation.
constexpr size_t EarlyCount = 4;
constinit CodeUnit EarlyUnits[EarlyCount] = {};

/// Units whose maps have not been read yet.
size_t UnindexedCount;

struct IndexedFunction {
  MappedFunction Map;
  const CodeUnit *Unit;
};
constinit AddressMap<IndexedFunction> Functions;

void indexFunction(const CodeUnit &Unit, const MappedFunction &Map) {
  // The check byte leaves out what the linker and assembler fill in. The unwind
  // data says the same things, so damage to those shows here.
  UnwindEntry Entry;
  SP_CHECK(findUnwindEntry(Map.Start, Entry) != Lifetime::NotFound &&
               Entry.Begin == Map.Start,
           "a stack map is for a function at %s, but no unwind data begins "
           "there: the map is corrupt, or .eh_frame is missing",
           CodeName(Map.Start).str());
  SP_CHECK(Map.LastReturnOffset <= Entry.End - Entry.Begin,
           "corrupt stack map: the function at %s has a record past its end",
           CodeName(Map.Start).str());

  IndexedFunction &Known = Functions.insert(Map.Start);
  SP_CHECK(!Known.Unit || (Known.Unit == &Unit && Known.Map.Size == Map.Size &&
                           memcmp(Known.Map.Bytes, Map.Bytes, Map.Size) == 0),
           "the function at %s has two stack maps: it was registered twice, "
           "or the linker merged two functions",
           CodeName(Map.Start).str());
  Known = {Map, &Unit};
}

void indexUnit(CodeUnit &Unit) {
  MapReader Reader = Unit.reader();
  for (MappedFunction Map; Reader.next(Map);)
    indexFunction(Unit, Map);
  Unit.check(Reader);
  Unit.Indexed = true;
  --UnindexedCount;
}

void noteGlobalsChanged(const CodeUnit &Unit) {
  for (const sp_global &Global : Unit.Globals)
    if (Global.locate) {
      __atomic_fetch_add(&ThreadLocalsVersion, 1, __ATOMIC_RELAXED);
      return;
    }
}

CodeUnit *unlink(CodeUnit **List, CodeUnit *CodeUnit::*Next, const void *Key) {
  while (*List && (*List)->Key != Key)
    List = &((*List)->*Next);
  CodeUnit *Found = *List;
  if (Found)
    *List = Found->*Next;
  return Found;
}

} // namespace

void CodeUnit::check(const MapReader &Reader) const {
  SP_CHECK(
      !Reader.error(), "corrupt stack map at %s: %s",
      CodeName(reinterpret_cast<uintptr_t>(Maps.data()) + Reader.errorOffset())
          .str(),
      Reader.error());
}

void addUnit(const CodeUnit &Description) {
  auto *Unit = LastSerial < EarlyCount
                   ? &EarlyUnits[LastSerial]
                   : static_cast<CodeUnit *>(malloc(sizeof(CodeUnit)));
  SP_CHECK(Unit, "out of memory while registering code");
  *Unit = Description;
  Unit->Serial = ++LastSerial;
  Unit->Next = Units;
  Units = Unit;
  if (!Unit->Globals.empty()) {
    Unit->NextWithGlobals = UnitsWithGlobals;
    UnitsWithGlobals = Unit;
    noteGlobalsChanged(*Unit);
  }
  ++UnindexedCount;
  if (!Unit->Image)
    indexUnit(*Unit);
}

bool removeUnit(const void *Key) {
  CodeUnit *Unit = unlink(&Units, &CodeUnit::Next, Key);
  if (!Unit)
    return false;
  unlink(&UnitsWithGlobals, &CodeUnit::NextWithGlobals, Key);
  noteGlobalsChanged(*Unit);
  if (Unit->Indexed) {
    MapReader Reader = Unit->reader();
    for (MappedFunction Map; Reader.next(Map);)
      Functions.erase(Map.Start);
    Unit->check(Reader);
  } else {
    --UnindexedCount;
  }
  if (Unit->Serial > EarlyCount)
    free(Unit);
  return true;
}

const CodeUnit *firstUnit() { return Units; }
const CodeUnit *firstUnitWithGlobals() { return UnitsWithGlobals; }

const MappedFunction *findMappedFunction(uintptr_t Start) {
  LoadedImage Image;
  if (UnindexedCount && findLoadedImage(Start, Image))
    for (CodeUnit *Unit = Units; Unit; Unit = Unit->Next)
      if (!Unit->Indexed && Unit->Image == Image.Identity)
        indexUnit(*Unit);
  IndexedFunction *Found = Functions.find(Start);
  return Found ? &Found->Map : nullptr;
}

CodeName::CodeName(uintptr_t Address) {
  Text Name(Buffer);
  LoadedImage Image;
  if (findLoadedImage(Address, Image))
    Name.add("%s+0x%lx", *Image.Path ? Image.Path : program_invocation_name,
             Address - Image.Bias);
  else
    Name.add("0x%lx", Address);
}

} // namespace seedpoint
