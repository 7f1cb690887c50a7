// A forked run must behave as its replay does, which is exec'd and never forks.
// So the server leaves the program as it found it: it calls no fork handlers
// and no malloc, and a run gets back the signal state and the file positions
// of the fork point.
#include "run/ForkServer.h"

#include "base/AddressMap.h"
#include "os/OpenFiles.h"
#include "os/Process.h"
#include "results/ResultFile.h"
#include "run/Summary.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace seedpoint::run {
namespace {

using protocol::Event;

bool reply(int Socket, const protocol::Reply &Message) {
  ssize_t Sent;
  while ((Sent = send(Socket, &Message, sizeof Message, MSG_NOSIGNAL)) < 0 &&
         errno == EINTR)
    ;
  return Sent > 0;
}

/// A thread that has been joined stays in the kernel's count for a moment.
unsigned settledThreads() {
  for (unsigned Tries = 0; Tries < 500 && liveThreads() > 1; ++Tries)
    usleep(1000);
  return liveThreads();
}

uint64_t microseconds(const timeval &Time) {
  return uint64_t(Time.tv_sec) * 1000000 + Time.tv_usec;
}

/// A run's environment points into this.
constinit struct {
  protocol::Request Header;
  char Variables[protocol::MaxRequestBytes];
} Request = {};

class Server {
public:
  explicit Server(int Socket);
  void serve();

private:
  bool receive();
  bool forkRun();
  void setVariable(char *Setting);
  void becomeRun();
  void reap();
  [[noreturn]] void shutDown();

  OpenFiles Files;
  /// Made here, because putenv would start malloc in every run.
  Vector<char *> Environment;
  int Socket;
  int Deaths;
  pid_t Self = getpid();
  sigset_t ProgramMask;
  struct sigaction ProgramChildAction;
  int Descriptors[protocol::RequestDescriptors];
  size_t VariableBytes = 0;
  AddressMap<uint64_t> Live; ///< From pid to request id.
};

Server::Server(int Socket) : Socket(Socket) {
  for (char **Variable = environ; Variable && *Variable; ++Variable)
    Environment.push(*Variable);
  sigset_t Signals;
  sigfillset(&Signals);
  sigprocmask(SIG_BLOCK, &Signals, &ProgramMask);
  // Children of a process that ignores SIGCHLD leave no status to wait for.
  struct sigaction Default = {};
  sigaction(SIGCHLD, &Default, &ProgramChildAction);
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGCHLD);
  Deaths = signalfd(-1, &Signals, SFD_CLOEXEC | SFD_NONBLOCK);
  SP_CHECK(Deaths >= 0, "the fork server cannot watch its runs: errno %d",
           errno);
}

void Server::shutDown() {
  Live.forEach([](uintptr_t Pid, uint64_t) { kill(-pid_t(Pid), SIGKILL); });
  Live.forEach(
      [](uintptr_t Pid, uint64_t) { waitpid(pid_t(Pid), nullptr, 0); });
  exitQuietly(0);
}

bool Server::receive() {
  iovec Data = {&Request, protocol::MaxRequestBytes};
  alignas(cmsghdr) char Control[CMSG_SPACE(sizeof Descriptors)];
  msghdr Message = {};
  Message.msg_iov = &Data;
  Message.msg_iovlen = 1;
  Message.msg_control = Control;
  Message.msg_controllen = sizeof Control;
  ssize_t Size = recvmsg(Socket, &Message, 0);
  if (Size <= 0)
    return false;
  cmsghdr *Rights = CMSG_FIRSTHDR(&Message);
  if (size_t(Size) < sizeof Request.Header ||
      Request.Header.Magic != protocol::Magic ||
      Request.Header.Version != protocol::Version ||
      Message.msg_flags & (MSG_TRUNC | MSG_CTRUNC) || !Rights ||
      Rights->cmsg_len != CMSG_LEN(sizeof Descriptors)) {
    print("error: the supervisor's request is not one of protocol version %u",
          protocol::Version);
    return false;
  }
  memcpy(Descriptors, CMSG_DATA(Rights), sizeof Descriptors);
  VariableBytes = Size - sizeof Request.Header;
  Request.Variables[VariableBytes] = '\0';
  return true;
}

void Server::setVariable(char *Setting) {
  size_t NameBytes = strcspn(Setting, "=") + 1;
  for (char *&Variable : Environment) {
    if (strncmp(Variable, Setting, NameBytes) == 0) {
      Variable = Setting;
      return;
    }
  }
  Environment.push(Setting);
}

void Server::becomeRun() {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Self)
    exitQuietly(1);
  close(Socket);
  close(Deaths);
  Live.release();
  Files.separate();
  TheResults.claim(Descriptors[STDERR_FILENO + 1]);
  // They arrive in rising order, so none is overwritten before it is copied.
  for (int Standard = STDIN_FILENO; Standard <= STDERR_FILENO; ++Standard) {
    dup2(Descriptors[Standard], Standard);
    if (Descriptors[Standard] > STDERR_FILENO)
      close(Descriptors[Standard]);
  }
  for (size_t At = 0; At < VariableBytes;
       At += strlen(Request.Variables + At) + 1)
    setVariable(Request.Variables + At);
  Environment.push(nullptr);
  environ = Environment.begin();
  sigaction(SIGCHLD, &ProgramChildAction, nullptr);
  sigprocmask(SIG_SETMASK, &ProgramMask, nullptr);
}

/// True in the run.
bool Server::forkRun() {
  pid_t Pid = _Fork();
  if (Pid == 0) {
    becomeRun();
    return true;
  }
  protocol::Reply Answer = {.What =
                                Pid < 0 ? Event::ForkFailed : Event::Started,
                            .Pid = Pid < 0 ? Self : Pid,
                            .Id = Request.Header.Id,
                            .Status = Pid < 0 ? errno : 0};
  if (Pid > 0) {
    // Both sides do this, so it is done whichever runs first.
    setpgid(Pid, Pid);
    Live.insert(Pid) = Answer.Id;
  }
  for (int Descriptor : Descriptors)
    close(Descriptor);
  reply(Socket, Answer);
  return false;
}

void Server::reap() {
  for (signalfd_siginfo Ignored; read(Deaths, &Ignored, sizeof Ignored) > 0;)
    ;
  for (;;) {
    // Until it is waited for, its id cannot be given to another group.
    siginfo_t Dead = {};
    if (waitid(P_ALL, 0, &Dead, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        !Dead.si_pid)
      return;
    const uint64_t *Id = Live.find(Dead.si_pid);
    if (Id)
      kill(-Dead.si_pid, SIGKILL);
    int Status = 0;
    rusage Usage = {};
    wait4(Dead.si_pid, &Status, 0, &Usage);
    if (!Id)
      continue;
    reply(Socket, {.What = Event::Exited,
                   .Pid = Dead.si_pid,
                   .Id = *Id,
                   .Status = Status,
                   .UserMicroseconds = microseconds(Usage.ru_utime),
                   .SystemMicroseconds = microseconds(Usage.ru_stime),
                   .PeakKilobytes = uint64_t(Usage.ru_maxrss)});
    Live.erase(Dead.si_pid);
  }
}

void Server::serve() {
  reply(Socket, {.What = Event::Ready, .Pid = Self});
  for (;;) {
    pollfd Waits[] = {{Deaths, POLLIN, 0}, {Socket, POLLIN, 0}};
    if (poll(Waits, 2, -1) < 0 && errno != EINTR)
      shutDown();
    if (Waits[0].revents)
      reap();
    if (!Waits[1].revents)
      continue;
    if (!receive())
      shutDown();
    if (forkRun())
      return;
  }
}

} // namespace

bool greetSupervisor(int Socket) {
  return reply(Socket, {.What = Event::Hello, .Pid = getpid()}) &&
         fcntl(Socket, F_SETFD, FD_CLOEXEC) == 0;
}

void serveForks(int Socket) {
  // Or else every run would write the warm-up's output again.
  fflush(nullptr);
  if (unsigned Threads = settledThreads(); Threads > 1) {
    print("error: %u threads are live at the fork point, and a fork keeps only "
          "one: join the others first, or sweep without --fork-point",
          Threads);
    reply(Socket,
          {.What = Event::SecondThread, .Pid = getpid(), .Status = Threads});
    exitQuietly(1);
  }
  Server(Socket).serve();
}

} // namespace seedpoint::run
