// Each job is a thread that does one thing at a time, a build, a control or a
// seed's run, so --jobs bounds the live children. A job prefers the seeds of a
// case that is ready to preparing another, so few cases are open at once.

#include "sweep/Sweep.h"

#include "report/Render.h"
#include "supervise/Supervisor.h"
#include "support/Error.h"
#include "support/Shell.h"
#include "sweep/Progress.h"
#include "sweep/RunStore.h"
#include "sweep/Subject.h"

#include <condition_variable>
#include <deque>

namespace seedpoint::tool {
namespace {

/// The runs of one case that belong to this shard, by their place in the set.
class RunList {
public:
  explicit RunList(const Options &Opts) : Opts(Opts) {}

  uint64_t size() const { return Opts.ControlOnly ? 1 : Opts.Seeds.size(); }

  std::optional<uint64_t> seedAt(uint64_t Index) const {
    return Opts.ControlOnly ? std::nullopt : std::optional(Opts.Seeds[Index]);
  }

  /// The first from this index on, or size().
  uint64_t next(uint64_t Index) const {
    for (Run Key; !ownsAll() && Index < size(); ++Index) {
      Key.Seed = seedAt(Index);
      if (Opts.Part.owns(Key.makeId()))
        break;
    }
    return Index;
  }

  /// An estimate where counting would keep the user waiting.
  uint64_t count() const {
    constexpr uint64_t MostCounted = 1 << 22;
    if (ownsAll())
      return size();
    if (size() > MostCounted)
      return size() / Opts.Part.Count;
    uint64_t Count = 0;
    for (uint64_t I = next(0); I < size(); I = next(I + 1))
      ++Count;
    return Count;
  }

private:
  bool ownsAll() const { return Opts.hasCorpus() || Opts.Part.Count == 1; }

  const Options &Opts;
};

class Dispatcher {
public:
  Dispatcher(Session &Shared, const RunList &List, RunStore &Runs,
             Progress &Meter)
      : Shared(Shared), List(List), Runs(Runs), Meter(Meter),
        FirstIndex(List.next(0)),
        CaseCount(FirstIndex < List.size() ? Shared.Inputs.Cases.size() : 0) {}

  /// Returns whether every run was made.
  bool run(unsigned Jobs, const Supervisor &Super) {
    Meter.tick();
    std::vector<std::jthread> Workers;
    std::unique_lock Lock(Mutex);
    try {
      while (Workers.size() < Jobs)
        Workers.emplace_back([this] { work(); });
    } catch (const std::system_error &) {
      giveUp();
    }
    while (!Finished.wait_for(Lock, std::chrono::milliseconds(100),
                              [&] { return isOver(); })) {
      Lock.unlock();
      Meter.tick();
      Super.reapOrphans();
      Lock.lock();
    }
    Changed.notify_all();
    Lock.unlock();
    Workers.clear();
    if (Error)
      std::rethrow_exception(Error);
    return Closed == CaseCount;
  }

private:
  struct Open {
    Open(Session &Shared, size_t Case, uint64_t Index)
        : Prepared(Shared, Shared.Inputs.Cases[Case]), Case(Case),
          Index(Index) {}
    Subject Prepared;
    size_t Case;
    uint64_t Index; // of the next run to start
    uint64_t Started = 0;
    uint64_t Ended = 0;
  };
  using Hold = std::unique_lock<std::mutex>;

  bool isOver() const { return Closed == CaseCount || stopRequested(); }

  void giveUp() {
    Error = std::current_exception();
    requestStop();
  }

  void prepareNext(Hold &Lock) {
    const size_t Case = NextCase++;
    Lock.unlock();
    auto New = std::make_shared<Open>(Shared, Case, FirstIndex);
    if (Shared.Opts.isExhaustive() && !Shared.Opts.Quiet &&
        !New->Prepared.settled())
      Meter.say(New->Prepared.describeCost(List.count()));
    Lock.lock();
    Ready.push_back(std::move(New));
    Changed.notify_all();
  }

  void runNext(Hold &Lock) {
    std::shared_ptr<Open> Ours = Ready.front();
    const uint64_t Index = Ours->Index;
    const uint64_t Rank = Ours->Started++;
    Ours->Index = List.next(Index + 1);
    if (Ours->Index == List.size())
      Ready.pop_front();
    Lock.unlock();
    const Run Made = Ours->Prepared.run(List.seedAt(Index));
    Runs.store(Ours->Case, Rank, Made);
    Meter.add(Made);
    Lock.lock();
    if (++Ours->Ended < Ours->Started || Ours->Index < List.size())
      return;
    Lock.unlock();
    Ours->Prepared.close();
    Ours.reset();
    Lock.lock();
    if (++Closed == CaseCount)
      Finished.notify_one();
  }

  /// Stays until the sweep is over, since a fork server that this thread
  /// started would die with it.
  void work() {
    Hold Lock(Mutex);
    try {
      while (!isOver()) {
        if (!Ready.empty())
          runNext(Lock);
        else if (NextCase < CaseCount)
          prepareNext(Lock);
        else
          Changed.wait(Lock);
      }
    } catch (const Interrupted &) {
      return;
    } catch (const std::exception &) {
      if (!Lock)
        Lock.lock();
      giveUp();
    }
  }

  Session &Shared;
  const RunList &List;
  RunStore &Runs;
  Progress &Meter;
  const uint64_t FirstIndex;
  const size_t CaseCount;

  std::mutex Mutex;
  std::condition_variable Changed;
  std::condition_variable Finished;
  std::deque<std::shared_ptr<Open>> Ready;
  size_t NextCase = 0;
  size_t Closed = 0;
  std::exception_ptr Error;
};

} // namespace

int sweep(const Options &Opts) {
  const Supervisor Super(Opts.Jobs);
  Session Shared(Opts);
  const RunList List(Opts);
  const size_t Cases = Shared.Inputs.Cases.size();
  if (Cases > MaxRuns / List.size())
    fail("{} by {} is more than the limit of {}", counted(Cases, "case"),
         counted(List.size(), "seed"), counted(MaxRuns, "run"));

  Report R;
  R.Command = shellJoin(Opts.Command);
  R.Settings = Opts.describe();
  if (Opts.hasCorpus())
    R.Settings["corpus"] = Shared.Inputs.Hash;
  R.Part = Opts.Part;
  R.Planned = Cases * List.count();
  R.SweepHasRuns = Shared.Inputs.HasRuns;

  RunStore Runs(Cases, List.size());
  Progress Meter(R.Planned, Opts.Quiet);
  R.Complete = Dispatcher(Shared, List, Runs, Meter).run(Opts.Jobs, Super);
  R.Summary = Meter.finish();
  if (R.Complete)
    R.Planned = R.Summary.total();
  R.Sites = Shared.Sites.finish();
  R.Sites += Shared.Contexts.finish(Shared.Symbols);
  R.Notes = Shared.takeNotes();
  R.ForEachRun = [&](const RunVisitor &Visit) { Runs.forEach(Visit); };
  publish(R, Opts.JsonPath, Opts.JUnitPath);
  return R.Complete ? R.exitStatus() : stopStatus();
}

} // namespace seedpoint::tool
