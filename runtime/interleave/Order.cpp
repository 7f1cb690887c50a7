// There is a FIXED ORDER: a thread runs until it waits, yields or has used a
// slice of steps, and the next one by age that can run then does. It is fair,
// so a thread that spins lets the one that it waits for run.
//
// A seed departs from that order, and each departure is listed as a switch.
// SEEDPOINT_SWITCHES makes the listed departures and no others. So the whole
// list repeats the seed's run, and any part of it still gives a fair run.
//
// Neither depends on where collections fall, so a shrinker can take those away
// and keep the order.
#include "interleave/Order.h"

#include "base/Bits.h"
#include "base/Random.h"
#include "results/ResultFile.h"

#include <bit>

namespace seedpoint::interleave {
namespace {

using schedule::settings;

/// A switch costs as much as a thousand steps, so slices grow with the square
/// root of a thread's age. A spinning thread wastes a whole one, so not for
/// ever.
constexpr unsigned ShortestSliceBits = 9, LongestSliceBits = 14;

/// A seed's switches grow rarer after each so many.
constexpr uint64_t SwitchesPerStage = 64;

enum Purpose : uint64_t { ForGap = 1, ForCall, ForThread };

/// The runs of an exhaustive sweep must all take the same path.
bool seedChooses() {
  return settings().isSeeded() && !settings().Switches &&
         settings().Schedule != Policy::Exhaustive;
}

uint64_t positionOf(const Participant &Me) {
  return splitmix64(Me.Number) ^ Me.Steps;
}

uint64_t draw(const Participant &Me, Purpose What) {
  return drawFor(splitmix64(settings().Seed) + What, positionOf(Me));
}

/// From 0 to 7. Some bugs need many switches, and others need one thread to run
/// far ahead.
unsigned coarseness() { return splitmix64(~settings().Seed) % 8; }

uint64_t stage() { return 1 + TheTurns.Switches / SwitchesPerStage; }

/// The length varies, or a loop could end every slice with its lock held.
void renewSlice(Participant &Me) {
  // Many young threads together switch as often as one that is old.
  unsigned Bits = greatest(std::bit_width(Me.Steps) / 2 + 1,
                           std::bit_width(TheTurns.Switches / 4));
  Bits = least(LongestSliceBits, greatest(ShortestSliceBits, Bits));
  Me.SliceEnd = Me.Steps + bit(Bits) + splitmix64(positionOf(Me)) % bit(Bits);
}

/// Each order of magnitude is as likely as any other.
void renewGap(Participant &Me) {
  if (!seedChooses()) {
    Me.SeededEnd = Never;
    return;
  }
  uint64_t Draw = draw(Me, ForGap);
  unsigned Most = least(2 + coarseness() + 2 * std::bit_width(stage()), 32);
  Me.SeededEnd = Me.Steps + 1 + (Draw >> 32) % bit(Draw % (Most + 1));
}

void findPlanned(Participant &Me) {
  const protocol::Switch *Next =
      settings().Plan.switchFrom(Me.Number, Me.Steps + 1);
  Me.NextPlanned = Next ? Next->Step : Never;
}

/// A thread that takes a lock again as soon as it has dropped it, as around an
/// interpreter's global lock, is never without it when its slice ends.
bool owesObject(const Participant &Me, const Point &Here) {
  if (Me.Overdue && Here.Object)
    for (const Participant *Each : TheTurns.Live)
      if (Each != &Me && Each->Waiting.Object == Here.Object)
        return true;
  return false;
}

bool fixedOrderLeaves(const Participant &Me, const Point &Here) {
  return Here.Blocked || Here.Yields || Here.Step >= Me.SliceEnd ||
         owesObject(Me, Here);
}

/// Most races are decided at a lock, so those steps get a draw of their own.
bool seedLeaves(const Participant &Me, const Point &Here) {
  return seedChooses() && !Me.LockedStreams &&
         (Here.Step >= Me.SeededEnd ||
          (Here.Object &&
           draw(Me, ForCall) % ((2 + coarseness() / 2) * stage() * stage()) ==
               0));
}

/// The first other thread that can run, after Me and then Skipping more.
Participant *findRunnable(const Participant &Me, size_t Skipping) {
  const Vector<Participant *> &Live = TheTurns.Live;
  size_t Own = 0, Others = Live.size() - 1;
  while (Live[Own] != &Me)
    ++Own;
  for (size_t Tried = 0; Tried < Others; ++Tried)
    if (Participant *Each =
            Live[(Own + 1 + (Skipping + Tried) % Others) % Live.size()];
        canRun(*Each))
      return Each;
  return nullptr;
}

Participant *findPlannedThread(const Participant &Me, const Point &Here) {
  const protocol::Switch *Planned =
      settings().Plan.switchFrom(Me.Number, Here.Step);
  if (!Planned || Planned->Step != Here.Step)
    return nullptr;
  for (Participant *Each : TheTurns.Live) {
    if (Each == &Me || Each->Number != Planned->To)
      continue;
    // The clock is slower with fewer collections, so a sleep may not be over.
    if (const Wait &What = Each->Waiting;
        !What.Object && !What.IsOver && What.Until.Virtual != Never)
      advanceClockTo(What.Until.Virtual);
    return canRun(*Each) ? Each : nullptr;
  }
  return nullptr;
}

void listSwitch(const Participant &Me, protocol::Switch Made) {
  const bool WithStack =
      TheResults.wants(protocol::WantStacks) && !seedChooses();
  if (!TheResults.isSupervised() ||
      !(WithStack || TheResults.wants(protocol::WantEntries)))
    return;
  // It is too large for a stack that may be nearly full.
  static struct {
    protocol::Switch Made;
    protocol::Stack Where;
  } Body;
  Body.Made = Made;
  if (WithStack)
    stackOf(Me, Body.Where);
  TheResults.notify(protocol::Topic::Switched, 0,
                    {&Body, WithStack ? sizeof Body : sizeof Made});
}

} // namespace

void beginSlice(Participant &Me) {
  Me.Overdue = false;
  renewSlice(Me);
  renewGap(Me);
  findPlanned(Me);
}

uint64_t stepsUntilDue(const Participant &Me) {
  uint64_t Due = least(Me.SliceEnd, least(Me.SeededEnd, Me.NextPlanned));
  return Due > Me.Steps ? Due - Me.Steps : 1;
}

bool wantsSwitch(const Participant &Me, const Point &Here) {
  return Here.Step && (Here.Step >= least(Me.NextPlanned, Me.SeededEnd) ||
                       fixedOrderLeaves(Me, Here) || seedLeaves(Me, Here));
}

Participant *chooseNext(Participant &Me, const Point &Here) {
  const bool Leaves = fixedOrderLeaves(Me, Here);
  Participant *Fixed = Leaves ? findRunnable(Me, 0) : nullptr;
  if (!Here.Step)
    return Fixed;
  Participant *Chosen = nullptr;
  if (!seedChooses())
    Chosen = findPlannedThread(Me, Here);
  else if (Leaves ? Fixed != nullptr : seedLeaves(Me, Here))
    Chosen = findRunnable(Me, draw(Me, ForThread) >> 32);
  if (Chosen && Chosen != Fixed)
    listSwitch(Me, {Here.Step, Me.Number, Chosen->Number});
  if (Chosen || Fixed)
    return Chosen ? Chosen : Fixed;

  if (Here.Step >= Me.SliceEnd) {
    Me.Overdue = true;
    renewSlice(Me);
  }
  // With nobody to switch to, short gaps would only cost time.
  if (Here.Step >= Me.SeededEnd) {
    renewGap(Me);
    Me.SeededEnd += Me.Steps / 256;
  }
  findPlanned(Me);
  return nullptr;
}

void countSwitch(const Participant &From, const Participant &To) {
  protocol::Counters &Totals = TheResults.contents().Totals;
  Totals.Switches = ++TheTurns.Switches;
  uint64_t Hash =
      splitmix64(splitmix64(positionOf(From) + TheTurns.Switches) ^ To.Number);
  Totals.Order += Hash;
  Totals.Fingerprint += Hash;
}

} // namespace seedpoint::interleave
