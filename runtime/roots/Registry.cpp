#include "roots/Registry.h"

#include "roots/ThreadLocalRoots.h"
#include "unwind/UnwindTables.h"

namespace seedpoint {

void CodeRegistry::indexFunction(const CodeUnit &Unit,
                                 const MappedFunction &Map) {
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

void CodeRegistry::index(CodeUnit &Unit) {
  MapReader Reader = Unit.reader();
  for (MappedFunction Map; Reader.next(Map);)
    indexFunction(Unit, Map);
  Unit.check(Reader);
  unlink(Unit, CodeUnit::Unindexed);
}

void CodeRegistry::link(CodeUnit &Unit, CodeUnit::List Which) {
  if (Unit.Links[Which].Previous)
    return;
  CodeUnit *&First = Lists[Which];
  Unit.Links[Which] = {First, &First};
  if (First)
    First->Links[Which].Previous = &Unit.Links[Which].Next;
  First = &Unit;
}

/// Returns whether it was in the list.
bool CodeRegistry::unlink(CodeUnit &Unit, CodeUnit::List Which) {
  auto [Next, Previous] = Unit.Links[Which];
  if (!Previous)
    return false;
  SP_ASSERT(*Previous == &Unit);
  *Previous = Next;
  if (Next)
    Next->Links[Which].Previous = Previous;
  Unit.Links[Which] = {};
  return true;
}

void CodeUnit::check(const MapReader &Reader) const {
  SP_CHECK(
      !Reader.error(), "corrupt stack map at %s: %s",
      CodeName(reinterpret_cast<uintptr_t>(Maps.data()) + Reader.errorOffset())
          .str(),
      Reader.error());
}

CodeUnit *CodeRegistry::find(const void *Key) const {
  CodeUnit **Found = ByKey.find(reinterpret_cast<uintptr_t>(Key));
  return Found ? *Found : nullptr;
}

CodeUnit &CodeRegistry::takeUnit() {
  if (CodeUnit *Unit = Lists[CodeUnit::Free]) {
    unlink(*Unit, CodeUnit::Free);
    return *Unit;
  }
  constexpr size_t Batch = 256;
  if (NeverUsed.empty())
    NeverUsed = {static_cast<CodeUnit *>(mapTable(Batch * sizeof(CodeUnit))),
                 Batch};
  CodeUnit &Unit = NeverUsed.front();
  NeverUsed = NeverUsed.subspan(1);
  return Unit;
}

void CodeRegistry::add(const CodeUnit &Description) {
  SP_ASSERT(!find(Description.Key));
  CodeUnit *Unit = &takeUnit();
  *Unit = Description;
  Unit->Serial = ++LastSerial;
  ByKey.insert(reinterpret_cast<uintptr_t>(Unit->Key)) = Unit;
  link(*Unit, CodeUnit::All);
  for (const sp_global &Global : Unit->Globals)
    link(*Unit,
         Global.locate ? CodeUnit::WithThreadLocals : CodeUnit::WithGlobals);
  if (Lists[CodeUnit::WithThreadLocals] == Unit)
    __atomic_fetch_add(&ThreadLocalsVersion, 1, __ATOMIC_RELAXED);
  if (Unit->Image)
    link(*Unit, CodeUnit::Unindexed);
  else
    index(*Unit);
}

void CodeRegistry::remove(const void *Key) {
  CodeUnit *Unit = find(Key);
  if (!Unit)
    return;
  ByKey.erase(reinterpret_cast<uintptr_t>(Key));
  unlink(*Unit, CodeUnit::All);
  unlink(*Unit, CodeUnit::WithGlobals);
  Unit->Table.release(Watched);
  if (unlink(*Unit, CodeUnit::WithThreadLocals))
    __atomic_fetch_add(&ThreadLocalsVersion, 1, __ATOMIC_RELAXED);
  if (!unlink(*Unit, CodeUnit::Unindexed)) {
    MapReader Reader = Unit->reader();
    for (MappedFunction Map; Reader.next(Map);)
      Functions.erase(Map.Start);
    Unit->check(Reader);
  }
  Unit->ThreadLocals.release();
  link(*Unit, CodeUnit::Free);
}

void CodeRegistry::scanGlobals(bool YoungOnly, RootVisitor &Visitor) {
  Lock Guard(Mutex);
  Visitor.ReturnAddress = 0;
  forEach(CodeUnit::WithGlobals, [&](CodeUnit &Unit) {
    Unit.Table.scan(Unit.Globals, YoungOnly, Watched, Visitor);
  });
}

const MappedFunction *CodeRegistry::findMappedFunction(uintptr_t Start) {
  LoadedImage Image;
  if (Lists[CodeUnit::Unindexed] && findLoadedImage(Start, Image))
    forEach(CodeUnit::Unindexed, [&](CodeUnit &Unit) {
      if (Unit.Image == Image.Identity)
        index(Unit);
    });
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
