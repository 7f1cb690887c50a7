// Decides the safepoints that dismiss() in Schedule.h cannot.
//
// Every policy is folded into two numbers, so that dismiss() is the same
// for all: Thread::NextChosen for those that go by the safepoint's number, and
// Context::Countdown for those that go by where it is.
#include "os/Process.h"
#include "run/Coverage.h"
#include "run/Results.h"
#include "schedule/Guided.h"
#include "schedule/Random.h"
#include "schedule/Schedule.h"

#include <signal.h>

namespace seedpoint::schedule {
namespace {

constexpr uint64_t Never = UINT64_MAX;

/// How far the uniform policy looks ahead for its next collection.
constexpr uint64_t LookAhead = 1024;

struct Safepoint {
  ContextTable::Name Where;
  Site At;
  size_t Bytes;
};

Kind kindForCode(const ContextTable::Name &Where) {
  for (uintptr_t Return : Where.Returns) {
    wire::Place Call = placeOf(Return - 1);
    if (!Return || Call.Image == wire::NoImage)
      continue;
    Kind What = Active.Plan.kindAt(libraryName(Call.Image), Call.Offset);
    if (What != Kind::None)
      return What;
  }
  return Kind::None;
}

Context &enter(Thread &Self, const Safepoint &Now) {
  if (Context *Known = Self.Contexts.lookUp(Now.Where))
    return *Known;
  Shared Hold(Self);
  markSite(Now.At, wire::Reached);
  Context &New = Self.Contexts.add(Now.Where);
  bool Wanted = Active.Schedule == Policy::Guided
                    ? !Active.Rate.never()
                    : Active.AtCode && kindForCode(Now.Where) != Kind::None;
  New.Visit = 1;
  New.Countdown = Wanted ? 1 : Never;
  New.Quiet = !Wanted;
  return New;
}

Kind byContext(Thread &Self, const Safepoint &Now, bool Sampled) {
  Context &Here = enter(Self, Now);
  uint64_t Weight = !Here.Quiet ? 1 : Sampled ? SampleWeight : 0;
  if (Here.Countdown > Weight) {
    Here.Countdown -= Weight;
    return Kind::None;
  }
  if (Active.Schedule != Policy::Guided)
    return kindForCode(Now.Where);

  uint64_t Number = Self.Safepoints.get();
  uint64_t Visit = Here.Visit + Weight - Here.Countdown;
  Here.Visit = Active.Rate.Always
                   ? Visit + 1
                   : nextGuidedVisit(Visit, drawFor(Active.Seed, Number));
  Here.Countdown = Here.Visit - Visit;
  Here.Quiet = Visit > ExactVisits && !Active.Rate.Always;
  Kind What = guidedKind({Active.Seed, Number, Visit, Self.Spent});
  return CollectorAges || What == Kind::Full ? What : Kind::Minor;
}

Kind byRate(Thread &Self) {
  const uint64_t Seed = Active.Seed, Number = Self.Safepoints.get();
  const Probability Rate = Active.Rate;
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
  const PlannedCollection *Next = Active.Plan.from(Self.Number, Number + 1);
  Self.NextChosen = Next ? Next->Safepoint : 0;
  const PlannedCollection *This = Active.Plan.from(Self.Number, Number);
  if (!This || This->Safepoint != Number)
    return Kind::None;
  if (This->Break)
    stopInDebugger(Number);
  return This->What;
}

Kind choose(Thread &Self, const Safepoint &Now) {
  uint64_t Number = Self.Safepoints.get();
  bool Due = Self.NextChosen && Number >= Self.NextChosen;
  if (Self.Busy) {
    // A signal handler interrupted the schedule. Look again next time.
    if (Due)
      Self.NextChosen = Number + 1;
    return Kind::None;
  }
  KeepErrno Errno;
  bool Sampled = Due && Active.Schedule == Policy::Guided;
  if (Sampled)
    Self.NextChosen = Number + nextSampleGap(drawFor(~Active.Seed, Number));
  Kind What = byContext(Self, Now, Sampled);
  if (Due && Active.Schedule == Policy::Uniform)
    What = byRate(Self);
  // The allocation at this safepoint comes after its collection.
  if (CollectorCountsBytes && Self.Bytes - Now.Bytes < Active.Pace)
    What = Kind::None;
  if (Due && Active.Schedule == Policy::Explicit)
    if (Kind Planned = byPlan(Self); Planned != Kind::None)
      What = Planned;
  if (What == Kind::None)
    return What;

  // It is listed now, since a run that fails may not get to record it.
  Self.Bytes = Now.Bytes;
  Shared Hold(Self);
  listEntry({Number, Self.Number, What});
  markSite(Now.At, wire::Collected);
  return What;
}

} // namespace

void startPolicy(Thread &Self) {
  bool Deep = Active.Schedule == Policy::Guided || Active.AtCode;
  Self.Contexts.reset(Deep ? ContextFrames : 1);
  Self.NextChosen = Active.isSeeded() ? !Active.Rate.never() : !!Active.At;
  Self.Bytes = Self.Spent = 0;
}

Kind safepoint(const Frame &Caller, size_t Bytes) {
  Thread &Self = attachedThread();
  Self.count(Bytes);
  return choose(Self,
                {Self.Contexts.nameOf(Caller), {Caller.PC, false}, Bytes});
}

Kind safepointAt(uint64_t Named) {
  Thread &Self = attachedThread();
  Self.count(0);
  return choose(Self, {ContextTable::nameOfSite(Named), {Named, true}, 0});
}

} // namespace seedpoint::schedule
