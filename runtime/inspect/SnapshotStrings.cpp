#include "inspect/SnapshotStrings.h"

#include "base/Random.h"
#include "os/Process.h"
#include "unwind/Symbolizer.h"
#include "unwind/UnwindTables.h"

#include <string.h>

namespace seedpoint::inspect {
namespace {

void addCode(Text &Out, uintptr_t Code, Symbolizer &Symbols) {
  LoadedImage Image;
  if (!findLoadedImage(Code, Image))
    return Out.add("code at 0x%lx", Code);
  const char *Path = *Image.Path ? Image.Path : executablePath();
  Symbols.lookUp(Path, Code - Image.Bias);
  // The wrappers of gc.hpp would stand for every handle alike.
  Symbolizer::Symbol Found = {"", ""};
  while (Symbols.next(Found) && strstr(Found.Function, "seedpoint::"))
    ;
  const char *Slash = strrchr(Path, '/');
  if (*Found.Function)
    Out.add("%s", Found.Function);
  else
    Out.add("%s+0x%lx", Slash ? Slash + 1 : Path, Code - Image.Bias);
  if (*Found.FileAndLine)
    Out.add(" (%s)", Found.FileAndLine);
}

} // namespace

SnapshotStrings::~SnapshotStrings() {
  Entries.release();
  Positions.release();
}

uint32_t SnapshotStrings::find(const char *Text, Form How, uint64_t Detail) {
  uint64_t Key = splitmix64(reinterpret_cast<uintptr_t>(Text)) + Detail;
  for (;; Key = splitmix64(Key)) {
    uint32_t &Position = Positions.insert(Key ? Key : 1);
    if (!Position) {
      Entries.push({Text, Detail, How});
      Position = Entries.size();
    }
    const Entry &Known = Entries[Position - 1];
    if (Known.Text == Text && Known.Detail == Detail && Known.How == How)
      return Position - 1;
  }
}

void SnapshotStrings::write(JsonStream &Out, const char *Program) const {
  bool NamesCode = false;
  for (const Entry &E : Entries)
    NamesCode |= E.How == Form::Located;
  Symbolizer Symbols(NamesCode ? Program : "0");
  for (const Entry &E : Entries) {
    char Buffer[4096];
    Text Whole(Buffer);
    switch (E.How) {
    case Form::Plain:
      break;
    case Form::Offset:
      Whole.add("+%lu%s", E.Detail, E.Text);
      break;
    case Form::Numbered:
      Whole.add("%s %lu", E.Text, E.Detail);
      break;
    case Form::Named:
      Whole.add("%s '%s'", E.Text, reinterpret_cast<const char *>(E.Detail));
      break;
    case Form::Located:
      Whole.add("%s in ", E.Text);
      addCode(Whole, E.Detail, Symbols);
      break;
    }
    if (&E != Entries.begin())
      Out.raw(",\n");
    Out.string(E.How == Form::Plain ? E.Text : Buffer);
  }
}

} // namespace seedpoint::inspect
