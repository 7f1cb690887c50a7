#include "roots/Code.h"

#include "roots/CallSites.h"
#include "roots/Registry.h"
#include "unwind/Unwind.h"
#include "unwind/UnwindTables.h"

#include <dlfcn.h>
#include <string.h>

namespace seedpoint {
namespace {

/// A destructor is called by dlclose or by exit, and either may have been
/// called during the other. The nearer one on the stack is the one that called
/// it.
bool isCalledByExit() {
  Frame F;
  captureFrame(F);
  while (stepFrame(F) == Step::Caller) {
    Dl_info Caller;
    if (!dladdr(reinterpret_cast<void *>(F.PC - 1), &Caller) ||
        !Caller.dli_sname)
      continue;
    if (strcmp(Caller.dli_sname, "dlclose") == 0)
      return false;
    if (strcmp(Caller.dli_sname, "exit") == 0)
      return true;
  }
  return false;
}

void add(const CodeUnit &Unit) {
  TheCode.add(Unit);
  TheCallSites.checkNothingWasMissed();
  TheCallSites.forget();
}

/// Lets rules be cached for code that is in no image, and finds its FDEs.
void retainFunctions(const CodeUnit &Unit, const void *EhFrame, size_t Size) {
  Vector<RetainedCode> Ranges;
  UnwindEntry Entry;
  auto Retain = [&] {
    if (Entry.Begin < Entry.End)
      Ranges.push({Entry.Begin, Entry.End, Entry.FDE, Unit.Key});
  };
  if (EhFrame) {
    ByteReader Reader(EhFrame, Size);
    while (readNextUnwindEntry(Reader, EhFrame, Entry))
      Retain();
    SP_CHECK(!Reader.failed(), "sp_code_add: the .eh_frame is corrupt");
  } else {
    MapReader Reader = Unit.reader();
    for (MappedFunction Map; Reader.next(Map);)
      if (findUnwindEntry(Map.Start, Entry) == Lifetime::Transient)
        Retain();
  }
  retainCode(Ranges.begin(), Ranges.size());
  Ranges.release();
}

/// A variable may be bound to another image's definition, so each is looked up.
Vector<ThreadLocalPlace> placeThreadLocals(std::span<const sp_global> Globals) {
  Vector<ThreadLocalPlace> Places;
  ThreadLocalBlock Block;
  for (const sp_global &Global : Globals) {
    if (!Global.locate)
      continue;
    auto Address = reinterpret_cast<uintptr_t>(Global.locate());
    if (Address - Block.find() >= Block.Size)
      Block = ThreadLocalBlock::holding(Address);
    Places.push({&Global, Block, Address - Block.find()});
  }
  return Places;
}

} // namespace

void addImage(const sp_image &Image) {
  KeepErrno Keep;
  auto Address = reinterpret_cast<uintptr_t>(&Image);
  SP_CHECK(Image.abi == SP_IMAGE_VERSION,
           "the image at %s was compiled for ABI version %lu, but this runtime "
           "has version %d: rebuild all its objects with this release of "
           "Seedpoint",
           CodeName(Address).str(), Image.abi, SP_IMAGE_VERSION);
  SP_CHECK(Image.maps_begin <= Image.maps_end &&
               Image.globals_begin <= Image.globals_end,
           "the image at %s is corrupt", CodeName(Address).str());
  CodeUnit Unit = {&Image,
                   nullptr,
                   MapFormat::Seedpoint,
                   {Image.maps_begin, Image.maps_end},
                   {Image.globals_begin, Image.globals_end}};
  if (isRegistered(&Image))
    return;
  LoadedImage Loaded;
  bool IsLoaded = findLoadedImage(Address, Loaded);
  if (IsLoaded)
    Unit.ThreadLocals = placeThreadLocals(Unit.Globals);
  Lock Guard(TheCode.Mutex);
  if (!IsLoaded) {
    retainFunctions(Unit, nullptr, 0);
  } else {
    Unit.Image = Loaded.Identity;
    if (!Loaded.Permanent) {
      RetainedCode Whole = {Loaded.Begin, Loaded.End, nullptr, &Image};
      retainCode(&Whole, 1);
    }
  }
  add(Unit);
}

bool isBeingUnloaded(const void *Address, uintptr_t &Begin, uintptr_t &End) {
  KeepErrno Keep;
  LoadedImage Loaded = {};
  findLoadedImage(reinterpret_cast<uintptr_t>(Address), Loaded);
  Begin = Loaded.Begin;
  End = Loaded.End;
  return !Loaded.Permanent && !isCalledByExit();
}

void addCode(const sp_code &Code) {
  KeepErrno Keep;
  SP_CHECK(Code.abi == SP_ABI_VERSION,
           "sp_code_add: the code has ABI version %u, but this runtime has "
           "version %d",
           Code.abi, SP_ABI_VERSION);
  SP_CHECK(Code.map_format == SP_MAPS_SEEDPOINT ||
               Code.map_format == SP_MAPS_LLVM_V3,
           "sp_code_add: map_format is %u; use SP_MAPS_SEEDPOINT or "
           "SP_MAPS_LLVM_V3",
           Code.map_format);
  SP_CHECK((Code.maps || !Code.maps_size) &&
               (Code.globals || !Code.global_count) &&
               (Code.data || !Code.data_size) &&
               !Code.eh_frame == !Code.eh_frame_size,
           "sp_code_add: a range has a size but no address, or eh_frame has no "
           "size");
  CodeUnit Unit = {&Code,
                   nullptr,
                   Code.map_format == SP_MAPS_SEEDPOINT ? MapFormat::Seedpoint
                                                        : MapFormat::Stock,
                   {static_cast<const uint8_t *>(Code.maps), Code.maps_size},
                   {Code.globals, Code.global_count}};
  for (const sp_global &Global : Unit.Globals)
    SP_CHECK(Global.layout && !Global.address != !Global.locate,
             "sp_code_add: global '%s' needs a layout, and either an address "
             "or a function that locates it",
             Global.name ? Global.name : "");
  Lock Guard(TheCode.Mutex);
  SP_CHECK(!TheCode.find(&Code), "sp_code_add: this code was added already");
  retainFunctions(Unit, Code.eh_frame, Code.eh_frame_size);
  add(Unit);
}

bool isRegistered(const void *Key) {
  Lock Guard(TheCode.Mutex);
  return TheCode.find(Key);
}

void removeCode(const void *Key) {
  KeepErrno Keep;
  Lock Guard(TheCode.Mutex);
  TheCode.remove(Key);
  releaseCode(Key);
  TheCallSites.forget();
}

} // namespace seedpoint
