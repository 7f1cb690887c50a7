// Reduces one failure to the collections and switches that it needs, and
// explains it.
#ifndef SEEDPOINT_SHRINK_REDUCER_H
#define SEEDPOINT_SHRINK_REDUCER_H

#include "report/Json.h"
#include "sweep/Subject.h"

namespace seedpoint::tool {

class Reducer {
public:
  using Entries = std::vector<protocol::Entry>;
  using Switches = std::vector<protocol::Switch>;

  /// `Start` is a failing trial of the program, made with the wishes for
  /// entries and stacks. `Trials` counts the runs that the search makes.
  Reducer(Session &Shared, Subject &Program, std::optional<uint64_t> Seed,
          const Trial &Start, uint64_t &Trials);

  /// Returns false if the collections alone do not repeat the failure.
  bool reduce(uint64_t MaxTrials);
  bool isMinimal() const { return Minimal; }

  /// In how many of `Times` new processes the result fails.
  unsigned countRepeats(unsigned Times);

  /// A reducer that holds a failure of any kind from fewer collections.
  std::optional<Reducer> findSmaller(uint64_t MaxTrials);

  /// The best so far. It makes no run, so it serves after an interruption.
  Reduction describe() const;
  /// The same, with the stacks and the command that more runs can give.
  Reduction explain();

private:
  /// The descriptors hold lists that are too long for the environment.
  using Prepared = std::pair<Schedule, std::vector<Descriptor>>;
  Prepared scheduleOf(const Entries &List) const;
  Trial attempt(const Schedule &S, uint32_t Wishes = 0);
  Trial attempt(const Entries &List);
  void reduceSeedsSwitches(uint64_t MaxTrials);
  void reduceSwitches(uint64_t MaxTrials);
  std::string describeSwitches(const Record &Traced);
  bool isSame(const Ruling &R) const;
  bool fails(const Entries &List);
  bool replaysWhole();
  bool tryMover();
  void tryRenumbering(uint64_t MaxTrials);
  size_t countPollFrames(const CollectionStack &Stack, const Record &Owner);
  std::string findRegressionCommand(const Record &Recorded);

  Session &Shared;
  Subject &Program;
  const std::optional<uint64_t> Seed;
  const Trial &Start;
  uint64_t &Trials;
  /// What a trial must look like to count.
  Ruling Wanted;
  /// The collections of the run that the search began from, and its mover.
  Entries Whole;
  protocol::Entry Mover;
  Entries Best;
  /// Set if the run was interleaved.
  std::optional<Switches> Order;
  Trial BestTrial;
  bool MannerRepeats = true;
  bool Minimal = false;
};

} // namespace seedpoint::tool

#endif
