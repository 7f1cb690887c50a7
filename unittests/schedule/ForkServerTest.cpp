// Plays the supervisor's half of Wire.h against a real program.
#include "results/Protocol.h"

#include <gtest/gtest.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace seedpoint::protocol;
using Words = std::vector<std::string>;

namespace {

/// One run's result file and standard output.
class Files {
public:
  static constexpr uint64_t Sites = 16, Entries = 64;
  static constexpr size_t Bytes = resultBytes(Sites, Entries);

  Files() {
    EXPECT_EQ(ftruncate(ResultFile, Bytes), 0);
    Shared = static_cast<Result *>(mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                                        MAP_SHARED, ResultFile, 0));
    Shared->Wishes = WantEntries;
    Shared->SiteCapacity = Sites;
    Shared->EntryCapacity = Entries;
  }
  Files(const Files &) = delete;
  Files &operator=(const Files &) = delete;
  ~Files() {
    munmap(Shared, Bytes);
    close(ResultFile);
    close(Output);
  }

  const Result *operator->() const { return Shared; }
  const Entry &entry(size_t Index) const {
    auto *Start = reinterpret_cast<const char *>(Shared);
    return reinterpret_cast<const Entry *>(Start + entriesOffset(Sites))[Index];
  }
  std::string output() const {
    char Buffer[256] = {};
    EXPECT_GE(pread(Output, Buffer, sizeof Buffer - 1, 0), 0);
    return Buffer;
  }

  int ResultFile = memfd_create("result", 0);
  int Output = memfd_create("output", 0);

private:
  Result *Shared;
};

pid_t spawn(const char *Mode, Words Environment, int Output) {
  pid_t Pid = fork();
  if (Pid == 0) {
    for (std::string &Variable : Environment)
      putenv(Variable.data());
    dup2(Output, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    execl(SUBJECT, SUBJECT, Mode, nullptr);
    _exit(127);
  }
  return Pid;
}

void execRun(Words Settings, const Files &Run) {
  Settings.push_back(ResultVariable + ("=" + std::to_string(Run.ResultFile)));
  waitpid(spawn("", Settings, Run.Output), nullptr, 0);
}

class Server {
public:
  explicit Server(Words Settings, const char *Mode = "") {
    int Ends[2];
    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, Ends);
    Socket = Ends[0];
    fcntl(Socket, F_SETFD, FD_CLOEXEC);
    Settings.push_back(ServerVariable + ("=" + std::to_string(Ends[1])));
    Pid = spawn(Mode, Settings, WarmUp.Output);
    close(Ends[1]);
    Reply Hello = next();
    EXPECT_EQ(Hello.What, Event::Hello);
    EXPECT_EQ(Hello.Pid, Pid);
  }
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;
  ~Server() {
    close(Socket);
    waitpid(Pid, nullptr, 0);
  }

  /// At the end of the stream, Magic is 0.
  Reply next() const {
    Reply Got = {.Magic = 0};
    recv(Socket, &Got, sizeof Got, 0);
    return Got;
  }

  pid_t start(uint64_t Id, const Words &Settings, const Files &Run) const {
    Request Header = {.Id = Id};
    std::string Bytes(reinterpret_cast<char *>(&Header), sizeof Header);
    for (const std::string &Setting : Settings)
      Bytes += Setting + '\0';
    int Null = open("/dev/null", O_RDWR);
    int Descriptors[RequestDescriptors] = {Null, Run.Output, Null,
                                           Run.ResultFile};
    iovec Data = {Bytes.data(), Bytes.size()};
    alignas(cmsghdr) char Control[CMSG_SPACE(sizeof Descriptors)] = {};
    msghdr Message = {nullptr, 0, &Data, 1, Control, sizeof Control, 0};
    cmsghdr *Rights = CMSG_FIRSTHDR(&Message);
    Rights->cmsg_level = SOL_SOCKET;
    Rights->cmsg_type = SCM_RIGHTS;
    Rights->cmsg_len = CMSG_LEN(sizeof Descriptors);
    memcpy(CMSG_DATA(Rights), Descriptors, sizeof Descriptors);
    sendmsg(Socket, &Message, 0);
    close(Null);
    Reply Started = next();
    EXPECT_EQ(Started.What, Event::Started);
    EXPECT_EQ(Started.Id, Id);
    return Started.Pid;
  }

  /// Returns the wait status.
  int run(const Words &Settings, const Files &Run) const {
    start(1, Settings, Run);
    return int(next().Status);
  }

  Files WarmUp;

private:
  int Socket;
  pid_t Pid;
};

const std::string AtForkPoint = "SEEDPOINT_FORK_POINT=1";

TEST(ForkServer, ForkedRunsEqualTheirReplays) {
  for (const char *ForkPoint :
       {"SEEDPOINT_FORK_POINT=0", AtForkPoint.c_str()}) {
    Server Program({ForkPoint});
    ASSERT_EQ(Program.next().What, Event::Ready);
    for (const char *Policy :
         {"SEEDPOINT_POLICY=uniform", "SEEDPOINT_POLICY=guided"}) {
      Files Forked, Replay;
      EXPECT_EQ(WEXITSTATUS(Program.run({"SEEDPOINT_SEED=9", Policy}, Forked)),
                3);
      execRun({"SEEDPOINT_SEED=9", Policy, ForkPoint}, Replay);
      EXPECT_EQ(Forked->Totals.Safepoints,
                ForkPoint == AtForkPoint ? 1000 : 2000);
      EXPECT_GT(Forked->Totals.Effective, 0);
      EXPECT_EQ(Forked->Totals.Fingerprint, Replay->Totals.Fingerprint);
      EXPECT_TRUE(Forked->Exited);
    }
  }
}

TEST(ForkServer, EntriesReplayAsAnExplicitSchedule) {
  Files Seeded, Explicit;
  execRun({"SEEDPOINT_SEED=2", "SEEDPOINT_POLICY=guided"}, Seeded);
  ASSERT_LE(Seeded->EntryCount, Files::Entries);
  std::string At = "SEEDPOINT_AT=";
  for (size_t I = 0; I < Seeded->EntryCount; ++I)
    At += std::to_string(Seeded.entry(I).Safepoint) + ":" +
          KindNames[unsigned(Seeded.entry(I).What)] + " ";
  execRun({At}, Explicit);
  EXPECT_GT(Explicit->Totals.Fulls, 0);
  EXPECT_EQ(Explicit->Totals.Fingerprint, Seeded->Totals.Fingerprint);
}

TEST(ForkServer, APathStandsInForALostDescriptor) {
  Files Run, Stranger;
  execRun({ResultPathVariable + ("=/proc/" + std::to_string(getpid()) + "/fd/" +
                                 std::to_string(Run.ResultFile))},
          Stranger);
  EXPECT_EQ(Run->Totals.Safepoints, 2000);
  EXPECT_EQ(Stranger->Magic, 0);
}

TEST(ForkServer, ARequestOverridesTheServersEnvironment) {
  Server Program({"SEEDPOINT_SEED=1", "SEEDPOINT_RATE=0"});
  ASSERT_EQ(Program.next().What, Event::Ready);
  Files Always, Unset;
  Program.run({"SEEDPOINT_RATE=1"}, Always);
  Program.run({"SEEDPOINT_RATE=1", "SEEDPOINT_SEED="}, Unset);
  EXPECT_EQ(Always->Totals.Scheduled, 2000);
  EXPECT_EQ(Unset->Totals.Scheduled, 0);
}

TEST(ForkServer, WarmUpHappensOnceAndEachRunHasItsInput) {
  Server Program({AtForkPoint});
  ASSERT_EQ(Program.next().What, Event::Ready);
  Files First, Second;
  Program.run({"SEEDPOINT_INPUT=a b.js", "SEEDPOINT_SEED=1"}, First);
  Program.run({}, Second);
  EXPECT_EQ(Program.WarmUp.output(), "warm\n");
  EXPECT_EQ(First.output(), "input=a b.js\n");
  EXPECT_EQ(Second.output(), "input=\n");
  EXPECT_EQ(Second->Totals.Scheduled, 0);
  EXPECT_EQ(Second->Totals.Safepoints, 1000);
}

TEST(ForkServer, EachRunReadsAWarmUpsFileFromTheSamePlace) {
  Server Program({AtForkPoint});
  ASSERT_EQ(Program.next().What, Event::Ready);
  for (int Run = 0; Run < 2; ++Run)
    EXPECT_EQ(WEXITSTATUS(Program.run({}, Files())), 3);
}

TEST(ForkServer, ResultsSurviveAnyDeath) {
  Server Program({AtForkPoint});
  ASSERT_EQ(Program.next().What, Event::Ready);
  Files Killed, Aborted;
  EXPECT_EQ(WTERMSIG(Program.run({"SEEDPOINT_INPUT=kill", "SEEDPOINT_SEED=1",
                                  "SEEDPOINT_RATE=1"},
                                 Killed)),
            SIGKILL);
  EXPECT_EQ(Killed->Totals.Scheduled, 1000);
  EXPECT_EQ(Killed->EntryCount, 1000);
  EXPECT_EQ(Killed.entry(Files::Entries - 1).Safepoint, Files::Entries);
  EXPECT_FALSE(Killed->Exited);

  EXPECT_EQ(WTERMSIG(Program.run({"SEEDPOINT_INPUT=abort"}, Aborted)), SIGABRT);
  EXPECT_EQ(Aborted->Found.What, Fault::Signal);
  EXPECT_EQ(Aborted->Found.Safepoint, 1000);
  EXPECT_GT(Aborted->Found.Used.Depth, 1);
}

TEST(ForkServer, RunsOverlapAndDieWithTheSupervisor) {
  pid_t Hung;
  {
    Server Program({AtForkPoint});
    ASSERT_EQ(Program.next().What, Event::Ready);
    Files Slow, Quick;
    Hung = Program.start(7, {"SEEDPOINT_INPUT=hang"}, Slow);
    EXPECT_EQ(getpgid(Hung), Hung);
    Program.start(8, {}, Quick);
    EXPECT_EQ(Program.next().Id, 8);
  }
  EXPECT_NE(kill(Hung, 0), 0);
}

TEST(ForkServer, SaysWhyItCannotFork) {
  Reply Refusal = Server({AtForkPoint}, "thread").next();
  EXPECT_EQ(Refusal.What, Event::SecondThread);
  EXPECT_EQ(Refusal.Status, 2);
  EXPECT_EQ(Server({AtForkPoint}, "early").next().Magic, 0);
}

} // namespace
