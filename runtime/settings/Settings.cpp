#include "settings/Settings.h"

#include "os/Memory.h"

#include <string.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr char Prefix[] = "SEEDPOINT_";
constexpr size_t PrefixLength = sizeof Prefix - 1;
constexpr char DefaultRate[] = "0.05";

/// The program may overwrite its environment, so settings keep their own text.
const char *copy(Span Value) {
  auto *Bytes = static_cast<char *>(mapPages(Value.size() + 1));
  SP_CHECK(Bytes, "no memory for the settings");
  return static_cast<char *>(memcpy(Bytes, Value.Begin, Value.size()));
}

/// A file's name keeps the spaces around it if there is such a file.
bool path(Span Value, const char *&Out) {
  Out = copy(access(Value.Begin, F_OK) == 0 ? Value : Value.trimmed());
  return true;
}

/// Stores the position of the word that the value is. Position 0 if none.
template <class Result, class... Word>
bool choose(Span Value, Result &Out, Word... Words) {
  unsigned Position = 0;
  bool Found = ((Value.trimmed().is(Words) || (++Position, false)) || ...);
  Out = Result(Found ? Position : 0);
  return Found;
}

bool size(Span Value, uint64_t &Out) {
  if (parseSize(Value.trimmed(), Out))
    return true;
  Out = 0;
  return false;
}

bool parseExplanation(Span Value, Explanation &Out) {
  Explanation Read = {true, 0, 0};
  if (Value.dropPrefix("store:")) {
    if (!parseNumber(Value.takeUntil(":"), Read.Collection) ||
        !Value.dropPrefix(":") || !parseNumber(Value, Read.Slot) ||
        !Read.Slot || Read.Slot % 8)
      return false;
  } else if (!choose(Value, Read.Wanted, "0", "1")) {
    return false;
  }
  Out = Read;
  return true;
}

/// A setting's part in the seeded schedule. Those OfHeap have none, and a
/// program may give them.
enum Role { Independent, OfHeap, Seed, Shapes, Limits };

struct Option {
  const char *Name;
  const char *Expected;
  bool (*Parse)(Span Value, Settings &Into);
  Role Part = Independent;
};

constexpr Option Options[] = {
    {"SEED", "a decimal number below 2^64",
     [](Span V, Settings &S) { return parseNumber(V.trimmed(), S.Seed); },
     Seed},
    {"RATE", "a number from 0 to 1, or a percentage",
     [](Span V, Settings &S) {
       S.RateText = copy(V.trimmed());
       return parseProbability(V.trimmed(), S.Rate);
     },
     Shapes},
    {"POLICY", "uniform, guided or exhaustive",
     [](Span V, Settings &S) {
       // No value is empty, so none is Policy::None.
       return choose(V, S.Schedule, "", "uniform", "guided", "exhaustive");
     },
     Shapes},
    {"SHARE", "K/N, with K from 1 to N, and N at most 2^32",
     [](Span V, Settings &S) {
       return parseNumber(V.takeUntil("/").trimmed(), S.ShareIndex) &&
              V.dropPrefix("/") && parseNumber(V.trimmed(), S.ShareCount) &&
              S.ShareIndex - 1 < S.ShareCount && S.ShareCount <= 1ULL << 32;
     },
     Shapes},
    {"PACE", "a size such as 64k",
     [](Span V, Settings &S) { return size(V, S.Pace); }, Limits},
    {"AT", "[tTHREAD:]N[:KIND][:break] between commas, or @FILE",
     [](Span V, Settings &S) {
       const char *List = copy(V.trimmed());
       S.At = S.Plan.readCollections(List) ? List : nullptr;
       return S.At != nullptr;
     }},
    {"AT_CODE", "[IMAGE+]0xBEGIN-0xEND[:KIND] between commas, or @FILE",
     [](Span V, Settings &S) {
       const char *List = copy(V.trimmed());
       S.AtCode = S.Plan.readCode(List) ? List : nullptr;
       return S.AtCode != nullptr;
     }},
    {"AT_DEPTH", "a number of frames from 1 to 256",
     [](Span V, Settings &S) {
       uint64_t Depth = 0;
       bool Valid = parseNumber(V.trimmed(), Depth) &&
                    Depth <= protocol::MaxCollectionFrames;
       return (S.AtDepth = Valid ? Depth : 0) != 0;
     }},
    {"INTERLEAVE", "0 or 1",
     [](Span V, Settings &S) { return choose(V, S.Interleave, "0", "1"); }},
    {"SWITCHES",
     "[tTHREAD:]STEP:tTHREAD between commas, one for a step, or @FILE, or none",
     [](Span V, Settings &S) {
       const char *List = copy(V.trimmed());
       S.Switches = S.Plan.readSwitches(List) ? List : nullptr;
       return S.Switches != nullptr;
     }},
    {"PROTECT", "0, poison or 1",
     [](Span V, Settings &S) {
       return choose(V, S.Protect, "0", "poison", "1");
     }},
    {"VERIFY", "0, 1 or all",
     [](Span V, Settings &S) { return choose(V, S.Verify, "0", "1", "all"); }},
    {"STATS", "0 or 1",
     [](Span V, Settings &S) { return choose(V, S.Stats, "0", "1"); }},
    {"TRACE", "0 or 1",
     [](Span V, Settings &S) { return choose(V, S.Trace, "0", "1"); }},
    {"HEAP_LIMIT", "a size such as 2GiB",
     [](Span V, Settings &S) { return size(V, S.HeapLimit) && S.HeapLimit; },
     OfHeap},
    {"NURSERY", "a size such as 4M",
     [](Span V, Settings &S) { return size(V, S.Nursery) && S.Nursery; },
     OfHeap},
    {"HEADROOM", "a whole percentage from 1 to 10000",
     [](Span V, Settings &S) {
       V = V.trimmed();
       V.dropSuffix("%");
       if (!parseNumber(V, S.Headroom) || S.Headroom > 10000)
         S.Headroom = 0;
       return S.Headroom != 0;
     },
     OfHeap},
    {"GC_THREADS", "a whole number from 1 to 8",
     [](Span V, Settings &S) {
       if (!parseNumber(V.trimmed(), S.GCThreads) || S.GCThreads > 8)
         S.GCThreads = 0;
       return S.GCThreads != 0;
     },
     OfHeap},
    {"OOM_DUMP", "", [](Span V, Settings &S) { return path(V, S.OomDump); },
     OfHeap},
    {"TIMELINE", "", [](Span V, Settings &S) { return path(V, S.Timeline); },
     OfHeap},
    {"FORK_POINT", "0 or 1",
     [](Span V, Settings &S) { return choose(V, S.ForkPoint, "0", "1"); }},
    {"INPUT", "", [](Span V, Settings &S) { return path(V, S.Input); }},
    {"EXPLAIN", "1, or the value that a report gave",
     [](Span V, Settings &S) {
       return parseExplanation(V.trimmed(), S.Explain);
     }},
    {"SYMBOLIZER", "",
     [](Span V, Settings &S) { return path(V, S.Symbolizer); }},
    // A supervisor's, which run::start reads and leaves for child processes.
    {"PADDING", "", [](Span, Settings &) { return true; }},
    {"PADDING_2", "", [](Span, Settings &) { return true; }},
    {"RUN_PATH", "", [](Span, Settings &) { return true; }},
};
constexpr size_t OptionCount = sizeof Options / sizeof *Options;

/// OptionCount if there is none.
size_t findOption(Span Name) {
  size_t Index = 0;
  while (Index < OptionCount &&
         (strlen(Options[Index].Name) != Name.size() ||
          memcmp(Options[Index].Name, Name.Begin, Name.size()) != 0))
    ++Index;
  return Index;
}

void warnInvalid(const Option &Bad, Span Value) {
  constexpr size_t MostShown = 200;
  Line Out;
  Out.add("warning: %s%s='", Prefix, Bad.Name);
  for (size_t At = 0; At < Value.size() && At < MostShown; ++At) {
    auto Byte = static_cast<unsigned char>(Value.Begin[At]);
    if (Byte < ' ')
      Out.add("\\x%02x", Byte);
    else
      Out.put(char(Byte));
  }
  Out.add("%s' is invalid: expected %s; %s",
          Value.size() > MostShown ? "..." : "", Bad.Expected,
          Bad.Part == Seed || Bad.Part == Shapes ? "the seeded schedule is off"
                                                 : "it is off");
}

enum State : uint8_t { Unset, Valid, Invalid };

void settleSchedule(Settings &S, const State (&States)[OptionCount]) {
  State SeedState = States[findOption(Span::of("SEED"))];
  bool Seeded = SeedState == Valid;
  for (size_t Index = 0; Index < OptionCount; ++Index) {
    Role Part = Options[Index].Part;
    if (Part == Shapes && States[Index] == Invalid)
      Seeded = false;
    if (SeedState == Unset && States[Index] == Valid &&
        (Part == Shapes || (Part == Limits && !S.AtCode)))
      print("warning: %s%s does nothing without %sSEED", Prefix,
            Options[Index].Name, Prefix);
  }
  if (Seeded && S.ShareCount > 1 && S.Schedule != Policy::Exhaustive)
    print("warning: %sSHARE does nothing without %sPOLICY=exhaustive", Prefix,
          Prefix);
  if (S.Switches && !S.Interleave) {
    print("warning: %sSWITCHES does nothing without %sINTERLEAVE=1", Prefix,
          Prefix);
    S.Switches = nullptr;
  }
  if (S.At || S.AtCode)
    S.Schedule = Policy::Explicit;
  else if (!Seeded)
    S.Schedule = Policy::None;
  if (S.Schedule != Policy::None &&
      States[findOption(Span::of("PROTECT"))] == Unset)
    S.Protect = Protection::Poison;
}

void addWord(Text &Out, const char *Name, const char *Value) {
  if (!Value)
    return;
  Out.add("%s%s=", Prefix, Name);
  Out.addShellWord(Value);
  Out.put(' ');
}

void addSize(Text &Out, const char *Name, uint64_t Value) {
  if (Value)
    Out.add("%s%s=%lu ", Prefix, Name, Value);
}

} // namespace

Settings readSettings(char *const *Environment) {
  KeepErrno Errno;
  Settings S;
  S.Schedule = Policy::Uniform;
  S.RateText = DefaultRate;
  parseProbability(Span::of(DefaultRate), S.Rate);

  State States[OptionCount] = {};
  for (; Environment && *Environment; ++Environment) {
    if (strncmp(*Environment, Prefix, PrefixLength) != 0)
      continue;
    Span Value = Span::of(*Environment + PrefixLength);
    Span Name = Value.takeUntil("=");
    if (!Value.dropPrefix("=") || Value.trimmed().empty())
      continue;
    size_t Index = findOption(Name);
    if (Index == OptionCount) {
      print("warning: %s%.*s is not a setting", Prefix, int(Name.size()),
            Name.Begin);
    } else if (States[Index] == Unset) {
      States[Index] = Options[Index].Parse(Value, S) ? Valid : Invalid;
      if (States[Index] == Invalid)
        warnInvalid(Options[Index], Value.trimmed());
    }
  }
  settleSchedule(S, States);
  return S;
}

int readHeapSetting(const char *Name, const char *Value, Settings &Into) {
  size_t Index = Name ? findOption(Span::of(Name)) : OptionCount;
  if (Index == OptionCount || Options[Index].Part != OfHeap)
    return ENOTSUP;
  Span Given = Span::of(Value ? Value : "");
  return !Given.trimmed().empty() && Options[Index].Parse(Given, Into) ? 0
                                                                       : EINVAL;
}

void addReplaySettings(Text &Out, const Settings &From) {
  static constexpr const char *Protections[] = {"0", "poison", "1"};
  static constexpr const char *Verifications[] = {nullptr, "1", "all"};
  if (From.isSeeded()) {
    Out.add("%sSEED=%lu ", Prefix, From.Seed);
    addWord(Out, "RATE", From.RateText);
    addWord(Out, "POLICY", PolicyNames[unsigned(From.Schedule)]);
  }
  if (From.Schedule == Policy::Exhaustive)
    Out.add("%sSHARE=%lu/%lu ", Prefix, From.ShareIndex, From.ShareCount);
  if (From.isSeeded() || From.AtCode)
    addSize(Out, "PACE", From.Pace);
  addWord(Out, "AT", From.At);
  addWord(Out, "AT_CODE", From.AtCode);
  addSize(Out, "AT_DEPTH", From.AtDepth);
  addWord(Out, "INTERLEAVE", From.Interleave ? "1" : nullptr);
  addWord(Out, "SWITCHES", From.Switches);
  addWord(Out, "PROTECT", Protections[unsigned(From.Protect)]);
  addWord(Out, "VERIFY", Verifications[unsigned(From.Verify)]);
  addSize(Out, "HEAP_LIMIT", From.HeapLimit);
  addSize(Out, "NURSERY", From.Nursery);
  if (From.Headroom)
    Out.add("%sHEADROOM=%lu ", Prefix, From.Headroom);
  if (From.ForkPoint) {
    addWord(Out, "FORK_POINT", "1");
    addWord(Out, "INPUT", From.Input);
  }
}

} // namespace seedpoint
