#include "supervise/ForkServer.h"

#include "supervise/Record.h"
#include "support/Error.h"

#include <csignal>
#include <cstring>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::tool {

static std::string describe(const Observed &Run) {
  return fmt::format("It {}.\n{}",
                     Run.CutOff == Cut::Time ? "was cut off by --timeout"
                     : Run.CutOff == Cut::Memory
                         ? "passed --max-memory"
                         : "ended with " + Run.describeEnd(),
                     Run.lastErrors());
}

void failNoRuntime(const Observed &Run) {
  fail("the program has no Seedpoint runtime\n"
       "Build it with 'seedpoint cc', or link the schedule library. If its own "
       "runtime takes a seed,\npass that with --seed-env NAME or {{seed}}. "
       "--control-only runs it with no seeds.\n"
       "A wrapper must pass on its environment.\n{}",
       describe(Run));
}

void failNoForkPoint(const Observed &Run) {
  fail("the program never reached its fork point\n"
       "Call sp_fork_point() after the warm-up, or drop --fork-point.\n{}",
       describe(Run));
}

ForkServer::ForkServer(const Words &Args, const std::string &Input,
                       const Limits &Bounds, bool AtForkPoint, Layout Addresses,
                       Settings Changes)
    : InputPath(Input), WarmUp(Bounds, openToRead(Input)) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends) != 0)
    failSystem("create", "a socket pair");
  Socket = Descriptor(Ends[0]);
  Descriptor Theirs(Ends[1]);
  Changes.emplace_back("SEEDPOINT_FORK_POINT", AtForkPoint ? "1" : "");
  Program.emplace(Args, Changes, WarmUp.streams(),
                  Process::Channel{protocol::ServerVariable, Theirs.get()},
                  Addresses);
  Theirs.close();
  awaitForkPoint(AtForkPoint);
  if (Obstacle.empty())
    Router = std::thread([this] { routeReplies(); });
}

ForkServer::~ForkServer() {
  shutdown(Socket.get(), SHUT_RDWR);
  if (Router.joinable())
    Router.join();
}

std::optional<protocol::Reply> ForkServer::receive(int Flags) const {
  protocol::Reply Reply;
  if (recv(Socket.get(), &Reply, sizeof Reply, Flags) <= 0 ||
      Reply.Magic != protocol::Magic)
    return std::nullopt;
  return Reply;
}

bool ForkServer::ownsStreams() const {
  for (int Stream = 0; Stream < 3; ++Stream) {
    struct stat Ours, Theirs;
    if (fstat(WarmUp.streams()[Stream], &Ours) != 0 ||
        stat(fmt::format("/proc/{}/fd/{}", RuntimePid, Stream).c_str(),
             &Theirs) != 0 ||
        Ours.st_dev != Theirs.st_dev || Ours.st_ino != Theirs.st_ino)
      return false;
  }
  return true;
}

void ForkServer::awaitForkPoint(bool AtForkPoint) {
  const auto Leader = [&] { return Program->pid(); };
  const auto Next = [&](auto Fail) {
    if (WarmUp.until({Socket.get(), Program->endDescriptor()}, Leader)) {
      if (const auto Reply = receive(MSG_DONTWAIT))
        return *Reply;
      // A dying process closes its descriptors before it has a status.
      WarmUp.until({Program->endDescriptor(), -1}, Leader);
    }
    Fail(WarmUp.finish(Program->finish()));
    return protocol::Reply();
  };

  const protocol::Reply Hello = Next([&](const Observed &Run) {
    if (Run.CutOff != Cut::None)
      failNoRuntime(Run);
  });
  // If the runtime is there after all, an exec will show it.
  if (!Hello.Pid) {
    Obstacle = "a wrapper closes the program's descriptors";
    return;
  }
  checkProtocolVersion(Hello.Version);
  RuntimePid = Hello.Pid;
  // A wrapper that stays, or that redirects, is part of what a run does.
  if (RuntimePid != Program->pid()) {
    Obstacle = "a wrapper starts the program without exec";
    return;
  }
  const protocol::Reply Ready = Next(failNoForkPoint);
  if (Ready.What == protocol::Event::SecondThread && AtForkPoint)
    fail("a second thread is live at the fork point\n"
         "The program has {} threads there, and a fork keeps only one. Start "
         "the others after\nsp_fork_point(), or pass --no-fork.",
         Ready.Status);
  if (Ready.What != protocol::Event::Ready)
    Obstacle = "a second thread is live at start-up";
  else if (!ownsStreams())
    Obstacle = "a standard stream is redirected before the fork point";
  else if (!AtForkPoint && WarmUp.finish({}).Out.Size)
    Obstacle = "output is written before the runtime starts";
}

void ForkServer::routeReplies() {
  while (const auto Reply = receive(0)) {
    const std::lock_guard Lock(Mutex);
    const auto Found = Runs.find(Reply->Id);
    if (Found == Runs.end())
      continue;
    Pending &Run = Found->second;
    if (Reply->What == protocol::Event::Started) {
      Run.Pid = Reply->Pid;
    } else {
      Run.Last = Reply;
      eventfd_write(Run.Done.get(), 1);
    }
  }
  const std::lock_guard Lock(Mutex);
  Alive = false;
  for (const auto &[Id, Run] : Runs)
    eventfd_write(Run.Done.get(), 1);
}

bool ForkServer::isAlive() {
  const std::lock_guard Lock(Mutex);
  return Alive;
}

void ForkServer::send(uint64_t Id, const Settings &Changes,
                      const Streams &Standard, int Result) const {
  protocol::Request Header;
  Header.Id = Id;
  std::string Bytes(reinterpret_cast<const char *>(&Header), sizeof Header);
  for (const auto &[Name, Value] : Changes)
    Bytes.append(Name).append("=").append(Value) += '\0';
  if (Bytes.size() > protocol::MaxRequestBytes)
    fail("a run's settings are longer than {} bytes",
         protocol::MaxRequestBytes);

  const int Passed[protocol::RequestDescriptors] = {Standard[0], Standard[1],
                                                    Standard[2], Result};
  alignas(cmsghdr) char Control[CMSG_SPACE(sizeof Passed)] = {};
  iovec Body = {Bytes.data(), Bytes.size()};
  msghdr Message = {};
  Message.msg_iov = &Body;
  Message.msg_iovlen = 1;
  Message.msg_control = Control;
  Message.msg_controllen = sizeof Control;
  cmsghdr *Rights = CMSG_FIRSTHDR(&Message);
  Rights->cmsg_level = SOL_SOCKET;
  Rights->cmsg_type = SCM_RIGHTS;
  Rights->cmsg_len = CMSG_LEN(sizeof Passed);
  std::memcpy(CMSG_DATA(Rights), Passed, sizeof Passed);
  if (sendmsg(Socket.get(), &Message, MSG_NOSIGNAL) < 0)
    failSystem("send a run to", "the fork server");
}

pid_t ForkServer::livePid(const Pending &Run) {
  const std::lock_guard Lock(Mutex);
  return Run.Last ? 0 : Run.Pid;
}

/// The process itself is named too, in case it has left its group.
static void killRun(pid_t Pid) {
  if (Pid > 0) {
    kill(-Pid, SIGKILL);
    kill(Pid, SIGKILL);
  }
}

void ForkServer::cutOff(const Pending &Run) {
  // A run can be cut off before its id has arrived, so this may take turns.
  // A server that no longer answers is dropped, which ends the wait too.
  constexpr int Patience = 1000;
  pollfd Done = {Run.Done.get(), POLLIN, 0};
  for (int Turn = 0; poll(&Done, 1, Turn ? 10 : 0) <= 0; ++Turn) {
    killRun(livePid(Run));
    if (Turn == Patience)
      shutdown(Socket.get(), SHUT_RDWR);
  }
}

std::optional<protocol::Reply> ForkServer::forget(uint64_t Id) {
  const std::lock_guard Lock(Mutex);
  const auto Entry = Runs.extract(Id);
  if (!Entry.mapped().Last)
    killRun(Entry.mapped().Pid);
  return Entry.mapped().Last;
}

Observed ForkServer::run(const Settings &Changes, const Limits &Bounds,
                         int Result) {
  // The run reads on from where the warm-up stopped, as its replay will.
  Descriptor Input = openToRead(InputPath);
  lseek(Input.get(), lseek(WarmUp.streams()[0], 0, SEEK_CUR), SEEK_SET);
  Watch Watcher(Bounds, std::move(Input));

  std::unique_lock Lock(Mutex);
  const uint64_t Id = NextId++;
  Pending &Run = Runs[Id];
  Run.Done = Descriptor(eventfd(!Alive, EFD_CLOEXEC));
  Lock.unlock();
  if (!Run.Done)
    failSystem("create", "an event descriptor");

  try {
    send(Id, Changes, Watcher.streams(), Result);
    if (!Watcher.until({Run.Done.get(), -1}, [&] { return livePid(Run); }))
      cutOff(Run);
  } catch (...) {
    forget(Id);
    throw;
  }
  const std::optional<protocol::Reply> Last = forget(Id);
  if (!Last)
    fail("the fork server died during the run\n"
         "If runs signal their parent process, pass --no-fork.");
  if (Last->What == protocol::Event::ForkFailed) {
    errno = Last->Status;
    failSystem("fork", "the program");
  }
  return Watcher.finish({int(Last->Status), Last->PeakKilobytes << 10});
}

} // namespace seedpoint::tool
