#include "supervise/Launcher.h"

#include "support/Error.h"

namespace seedpoint::tool {

std::shared_ptr<ForkServer> Launcher::findServer(const Launch &L) {
  const std::lock_guard Lock(Mutex);
  if (!MayFork || L.Afresh || !Obstacle.empty())
    return nullptr;
  if (Failure.empty() && (!Server || !Server->isAlive())) {
    try {
      Server = std::make_shared<ForkServer>(L.Args, L.Input, L.Bounds,
                                            AtForkPoint, L.Addresses);
      Obstacle = Server->obstacle();
    } catch (const std::runtime_error &E) {
      Failure = E.what();
    }
  }
  if (!Failure.empty())
    fail("{}", Failure);
  if (!Obstacle.empty())
    Server.reset();
  return Server;
}

Outcome Launcher::run(const Launch &L) {
  if (L.Unwatched)
    return {execute(L.Args, L.Changes, openToRead(L.Input), L.Bounds, {},
                    L.Addresses),
            {}};
  const std::shared_ptr<ForkServer> Forker = findServer(L);
  const ResultFile Result(L.Wishes | protocol::WantSilence);
  Observed Seen =
      Forker
          ? Forker->run(Result.sharedIn(L.Changes), L.Bounds,
                        Result.descriptor())
          : execute(L.Args, Result.locatedIn(L.Changes), openToRead(L.Input),
                    L.Bounds, {protocol::ResultVariable, Result.descriptor()},
                    L.Addresses);
  Outcome O = {std::move(Seen), Result.read()};
  if (!Forker && AtForkPoint && !O.Recorded.ForkPointReached &&
      O.CutOff == Cut::None)
    (O.Recorded.HasRuntime ? failNoForkPoint : failNoRuntime)(O);
  return O;
}

std::string Launcher::obstacle() {
  const std::lock_guard Lock(Mutex);
  return Obstacle;
}

} // namespace seedpoint::tool
