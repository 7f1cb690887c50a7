// Decides the safepoints that dismiss() in Schedule.h cannot.
//
// Every policy is folded into two numbers, so that dismiss() is the same
// for all: Thread::NextChosen for those that go by the safepoint's number, and
// Context::Countdown for those that go by where it is.
#include "base/Random.h"
#include "os/Process.h"
#include "results/ResultFile.h"
#include "schedule/Exhaustive.h"
#include "schedule/Guided.h"
#include "schedule/Schedule.h"

#include <signal.h>

namespace seedpoint::schedule {
namespace {

constexpr uint64_t Never = UINT64_MAX;

/// How far the uniform policy looks ahead for its next collection.
constexpr uint64_t LookAhead = 1024;

struct Safepoint {
  SafepointSite At;
  size_t Bytes;
  const Frame &Caller;
};

/// Whether SEEDPOINT_AT_CODE looks at other frames than a context's, so that
/// one answer cannot stand for every visit.
bool looksBeyondContext(const Safepoint &Now) {
  return settings().AtCode && (Now.At.Named || settings().AtDepth);
}

Kind kindForCode(Frame Top) {
  uint64_t Depth = settings().AtDepth ? settings().AtDepth : NearFrames;
  do {
    protocol::Place Call = TheResults.placeOf(Top.PC - 1);
    if (Call.Image == protocol::NoImage)
      continue;
    Kind What =
        settings().Plan.kindAt(TheResults.libraryName(Call.Image), Call.Offset);
    if (What != Kind::None)
      return What;
  } while (--Depth && stepFrame(Top) == Step::Caller);
  return Kind::None;
}

void startCounting(const Safepoint &Now, Context &Here) {
  bool Wanted =
      settings().Schedule == Policy::Guided
          ? !settings().Rate.never()
          : looksBeyondContext(Now) ||
                (settings().AtCode && kindForCode(Now.Caller) != Kind::None);
  Here.Visit = 1;
  Here.Countdown = Wanted ? 1 : Never;
  Here.Quiet = !Wanted;
}

Context &enter(Thread &Self, const Safepoint &Now) {
  ContextTable &Table = Self.Contexts;
  Context &Here = Now.At.Named ? Table.enterNamed(Self, Now.At.Value)
                               : Table.enter(Self, Now.Caller);
  if (!Here.Visit) {
    HoldSchedule Hold(Self);
    Here.SiteHash = TheSchedule.Sites.mark(Now.At, protocol::Reached);
    TheSchedule.Sites.markContext(Here.Listed,
                                  Here.Is == Context::CutShort
                                      ? protocol::Reached | protocol::CutShort
                                      : protocol::Reached);
  }
  if (!Here.Visit || Here.Period + 1 < Table.period())
    startCounting(Now, Here);
  Here.Period = Table.period();
  return Here;
}

/// Whether this safepoint is one of the guided policy's samples.
bool takeSample(Thread &Self, bool Due) {
  if (!Due || settings().Schedule != Policy::Guided)
    return false;
  uint64_t Number = Self.Safepoints.get();
  Self.NextChosen = Number + nextSampleGap(drawFor(~settings().Seed, Number));
  if (Number >= Self.PeriodEnd) {
    Self.PeriodEnd = endOfPeriod(settings().Seed, Number);
    Self.Contexts.startPeriod();
  }
  return true;
}

Kind byContext(Thread &Self, const Safepoint &Now, Context &Here,
               bool Sampled) {
  uint64_t Weight = !Here.Quiet ? 1 : Sampled ? SampleWeight : 0;
  if (Here.Countdown > Weight) {
    Here.Countdown -= Weight;
    return Kind::None;
  }
  if (settings().Schedule != Policy::Guided)
    return kindForCode(Now.Caller);

  uint64_t Number = Self.Safepoints.get();
  SP_ASSERT(Here.Countdown <= Here.Visit);
  uint64_t Visit = Here.Visit + Weight - Here.Countdown;
  Here.Visit = settings().Rate.Always
                   ? Visit + 1
                   : nextGuidedVisit(Visit, drawFor(settings().Seed, Number));
  Here.Countdown = Here.Visit - Visit;
  Here.Quiet = Visit > ExactVisits && !settings().Rate.Always;
  Kind What = guidedKind(
      {settings().Seed, Number, Visit, Self.Spent, TheSchedule.CollectorAges});
  return TheSchedule.CollectorAges || What == Kind::Full ? What : Kind::Minor;
}

Kind byRate(Thread &Self) {
  const uint64_t Seed = settings().Seed, Number = Self.Safepoints.get();
  const Probability Rate = settings().Rate;
  uint64_t Next = Number + 1;
  while (Next < Number + LookAhead && !Rate.hits(drawFor(Seed, Next)))
    ++Next;
  Self.NextChosen = Next;
  return Rate.hits(drawFor(Seed, Number)) ? Kind::Minor : Kind::None;
}

void stopInDebugger(uint64_t Number) {
  if (!isBeingDebugged())
    return print("warning: no debugger to stop in at safepoint %lu", Number);
  print("break: about to collect at safepoint %lu", Number);
  raise(SIGTRAP);
}

Kind byPlan(Thread &Self) {
  uint64_t Number = Self.Safepoints.get();
  const PlannedCollection *Next = settings().Plan.from(Self.Number, Number + 1);
  Self.NextChosen = Next ? Next->Safepoint : 0;
  const PlannedCollection *This = settings().Plan.from(Self.Number, Number);
  if (!This || This->Safepoint != Number)
    return Kind::None;
  if (This->Break)
    stopInDebugger(Number);
  return This->What;
}

void noticeStack(const protocol::Entry &Collection, Frame Top) {
  SP_ASSERT(TheSchedule.Lock.isHeld());
  if (TheResults.contents().Totals.Scheduled >= protocol::MaxStacks)
    return;
  // It is too large for a stack that may be nearly full.
  static struct {
    protocol::Entry When;
    protocol::Place Frames[protocol::MaxCollectionFrames];
  } Body;
  Body.When = Collection;
  size_t Depth = 0;
  do
    Body.Frames[Depth++] = TheResults.placeOf(Top.PC - 1);
  while (Depth < protocol::MaxCollectionFrames &&
         stepFrame(Top) == Step::Caller);
  TheResults.notify(protocol::Topic::Collection, 0,
                    {&Body, sizeof Body.When + Depth * sizeof *Body.Frames});
}

Kind choose(Thread &Self, const Safepoint &Now) {
  uint64_t Number = Self.Safepoints.get();
  bool Due = Self.NextChosen && Number >= Self.NextChosen;
  bool Exhaustive = settings().Schedule == Policy::Exhaustive;
  if (Self.Busy) {
    // A signal handler interrupted the schedule. Look again next time.
    if (Due)
      Self.NextChosen = Number + 1;
    if (Exhaustive)
      noteInCensus(Self, 0);
    return Kind::None;
  }
  KeepErrno Errno;
  bool Sampled = takeSample(Self, Due);
  Context &Here = enter(Self, Now);
  const uint32_t Listed = Here.Listed;
  Kind What = byContext(Self, Now, Here, Sampled);
  if (Due && settings().Schedule == Policy::Uniform)
    What = byRate(Self);
  // The allocation at this safepoint comes after its collection.
  if (TheSchedule.CollectorCountsBytes &&
      Self.Bytes - Now.Bytes < settings().Pace)
    What = Kind::None;
  if (Due && settings().Schedule == Policy::Explicit)
    if (Kind Planned = byPlan(Self); Planned != Kind::None)
      What = Planned;
  if (Exhaustive) {
    Self.NextChosen = Number + 1;
    noteInCensus(Self, Here.SiteHash);
    What = byShare(Self);
  }
  if (What == Kind::None)
    return What;

  // It is listed now, since a run that fails may not get to record it.
  Self.Bytes = Now.Bytes;
  HoldSchedule Hold(Self);
  TheResults.listEntry({Number, Self.Number, What});
  if (TheResults.wants(protocol::WantStacks) && TheResults.isSupervised())
    noticeStack({Number, Self.Number, What}, Now.Caller);
  TheSchedule.Sites.mark(Now.At, protocol::Collected);
  TheSchedule.Sites.markContext(Listed, protocol::Collected);
  return What;
}

/// A sweep reports the coverage of contexts, whatever a run's policy.
Sight chooseSight() {
  if (settings().AtCode)
    return Sight::NearCallers;
  return settings().Schedule == Policy::Guided || TheResults.isSupervised()
             ? Sight::WholeStack
             : Sight::Site;
}

} // namespace

void startPolicy(Thread &Self) {
  Self.Contexts.reset(chooseSight());
  Self.NextChosen =
      settings().Schedule == Policy::Exhaustive ||
      (settings().isSeeded() ? !settings().Rate.never() : !!settings().At);
  Self.Bytes = Self.Spent = Self.Owed = 0;
  Self.PeriodEnd = endOfPeriod(settings().Seed, 0);
}

Kind safepoint(const Frame &Caller, size_t Bytes) {
  Thread &Self = attachedThread();
  Self.count(Bytes);
  return choose(Self, {{Caller.PC, false}, Bytes, Caller});
}

Kind safepointAt(uint64_t Named, const Frame &Caller) {
  Thread &Self = attachedThread();
  Self.count(0);
  return choose(Self, {{Named, true}, 0, Caller});
}

} // namespace seedpoint::schedule
