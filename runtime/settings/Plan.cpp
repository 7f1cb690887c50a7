#include "settings/Plan.h"

#include "os/Memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::schedule {
namespace {

using protocol::Kind;

/// The value itself, or the regular file that it names after an '@'.
bool loadList(const char *Value, Span &List) {
  List = Span::of(Value);
  if (!List.dropPrefix("@"))
    return true;
  int File = open(List.Begin, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (File < 0)
    return false;
  struct stat Status;
  char *Bytes = nullptr;
  if (fstat(File, &Status) == 0 && S_ISREG(Status.st_mode))
    Bytes = static_cast<char *>(mapPages(Status.st_size + 1));
  ssize_t Size = 0;
  for (ssize_t Got;
       Bytes && (Got = read(File, Bytes + Size, Status.st_size - Size)) > 0;)
    Size += Got;
  close(File);
  if (!Bytes || Size != Status.st_size)
    return false;
  List = {Bytes, Bytes + Size};
  List.dropPrefix("\xef\xbb\xbf");
  return true;
}

/// Parses the items of a list, between which are commas or Separators.
template <class Item>
bool readList(const char *Value, const char *Separators,
              bool (*Parse)(Span, Item &), Item *&Items, size_t &Count) {
  Count = 0;
  Span List;
  if (!loadList(Value, List))
    return false;
  // An item and its separator take two bytes at least.
  Items = static_cast<Item *>(mapPages((List.size() / 2 + 1) * sizeof(Item)));
  if (!Items)
    return false;
  size_t Parsed = 0;
  for (List = List.trimmed(); !List.empty();) {
    if (!Parse(List.takeUntil(Separators).trimmed(), Items[Parsed++]))
      return false;
    List.takeWhile(WhiteSpace);
    if (List.dropPrefix(",") && List.empty())
      return false;
    List.takeWhile(WhiteSpace);
  }
  Count = Parsed;
  return true;
}

/// Removes ":KIND" from the end, if it is there.
Kind takeKind(Span &Text, Kind Otherwise) {
  for (auto What = unsigned(Kind::Minor); What <= unsigned(Kind::Keep);
       ++What) {
    Span Rest = Text;
    if (Rest.dropSuffix(protocol::KindNames[What]) && Rest.dropSuffix(":")) {
      Text = Rest;
      return Kind(What);
    }
  }
  return Otherwise;
}

bool parseThread(Span Text, uint32_t &Out) {
  uint64_t Number = 0;
  bool Valid = parseNumber(Text, Number) && Number <= UINT32_MAX;
  Out = uint32_t(Number);
  return Valid;
}

/// Removes "tTHREAD:" from the start. Without it the thread is the main one.
bool takeThread(Span &Text, uint32_t &Out) {
  Out = 0;
  return !Text.dropPrefix("t") ||
         (parseThread(Text.takeUntil(":"), Out) && Text.dropPrefix(":"));
}

bool parseSwitch(Span Text, protocol::Switch &Out) {
  return takeThread(Text, Out.Thread) &&
         parseNumber(Text.takeUntil(":"), Out.Step) && Out.Step &&
         Text.dropPrefix(":t") && parseThread(Text, Out.To);
}

bool parseCollection(Span Text, PlannedCollection &Out) {
  if (!takeThread(Text, Out.Thread))
    return false;
  Out.Break = Text.dropSuffix(":break");
  Out.What = takeKind(Text, Kind::Minor);
  return parseNumber(Text, Out.Safepoint) && Out.Safepoint;
}

bool parseAddress(Span Text, uint64_t &Out) {
  return Text.dropPrefix("0x") && parseNumber(Text, Out, 16);
}

bool parseRange(Span Text, CodeRange &Out) {
  Out.What = takeKind(Text, Kind::Full);
  Out.Image = {Text.Begin, Text.Begin};
  // The last plus sign, since libstdc++ has others.
  if (auto *Plus = memrchr(Text.Begin, '+', Text.size())) {
    Out.Image.End = static_cast<const char *>(Plus);
    Text.Begin = Out.Image.End + 1;
  }
  return parseAddress(Text.takeUntil("-"), Out.Begin) && Text.dropPrefix("-") &&
         parseAddress(Text, Out.End) && Out.Begin < Out.End;
}

uint64_t numberOf(const PlannedCollection &Entry) { return Entry.Safepoint; }
uint64_t numberOf(const protocol::Switch &Entry) { return Entry.Step; }

template <class Item>
bool isBefore(const Item &A, uint32_t Thread, uint64_t Number) {
  return A.Thread != Thread ? A.Thread < Thread : numberOf(A) < Number;
}

template <class Item> int compare(const void *Left, const void *Right) {
  auto &A = *static_cast<const Item *>(Left);
  auto &B = *static_cast<const Item *>(Right);
  return isBefore(B, A.Thread, numberOf(A)) -
         isBefore(A, B.Thread, numberOf(B));
}

template <class Item>
const Item *findFrom(const Item *Items, size_t Count, uint32_t Thread,
                     uint64_t Number) {
  size_t Low = 0;
  for (size_t High = Count; Low < High;) {
    size_t Middle = Low + (High - Low) / 2;
    if (isBefore(Items[Middle], Thread, Number))
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Low < Count && Items[Low].Thread == Thread ? &Items[Low] : nullptr;
}

/// Where two kinds are asked for, the order of asking must not matter.
Kind stronger(Kind A, Kind B) {
  if (A == Kind::Full || B == Kind::Full)
    return Kind::Full;
  return A > B ? A : B;
}

} // namespace

bool Plan::readCollections(const char *Value) {
  if (!readList(Value, ", \t\r\n", parseCollection, Collections,
                CollectionCount))
    return false;
  qsort(Collections, CollectionCount, sizeof *Collections,
        compare<PlannedCollection>);
  size_t Kept = 0;
  for (size_t Index = 0; Index < CollectionCount; ++Index) {
    PlannedCollection Next = Collections[Index];
    if (Kept &&
        compare<PlannedCollection>(&Collections[Kept - 1], &Next) == 0) {
      Next.What = stronger(Next.What, Collections[--Kept].What);
      Next.Break |= Collections[Kept].Break;
    }
    Collections[Kept++] = Next;
  }
  CollectionCount = Kept;
  return true;
}

bool Plan::readCode(const char *Value) {
  return readList(Value, ",\n", parseRange, Ranges, RangeCount);
}

bool Plan::readSwitches(const char *Value) {
  if (Span::of(Value).is("none"))
    return true;
  if (!readList(Value, ", \t\r\n", parseSwitch, Switches, SwitchCount))
    return false;
  qsort(Switches, SwitchCount, sizeof *Switches, compare<protocol::Switch>);
  for (size_t Index = 1; Index < SwitchCount; ++Index)
    if (const protocol::Switch *Pair = &Switches[Index - 1];
        compare<protocol::Switch>(Pair, Pair + 1) == 0 &&
        Pair[0].To != Pair[1].To) {
      SwitchCount = 0;
      return false;
    }
  return true;
}

const PlannedCollection *Plan::from(uint32_t Thread, uint64_t Safepoint) const {
  return findFrom(Collections, CollectionCount, Thread, Safepoint);
}

const protocol::Switch *Plan::switchFrom(uint32_t Thread, uint64_t Step) const {
  return findFrom(Switches, SwitchCount, Thread, Step);
}

Kind Plan::kindAt(const char *Image, uint64_t Offset) const {
  Kind What = Kind::None;
  for (size_t Index = 0; Index < RangeCount; ++Index) {
    const CodeRange &Range = Ranges[Index];
    if (Offset >= Range.Begin && Offset < Range.End &&
        strlen(Image) == Range.Image.size() &&
        memcmp(Image, Range.Image.Begin, Range.Image.size()) == 0)
      What = stronger(What, Range.What);
  }
  return What;
}

} // namespace seedpoint::schedule
