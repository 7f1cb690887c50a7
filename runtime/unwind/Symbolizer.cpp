#include "unwind/Symbolizer.h"

#include "base/Print.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace seedpoint {
namespace {

/// A symbolizer that hangs must not keep a crashed program alive.
constexpr int PatienceMilliseconds = 30000;

bool searchPath(const char *Name, char (&Found)[PATH_MAX]) {
  for (const char *Folder = getenv("PATH"); Folder && *Folder;) {
    size_t Length = strcspn(Folder, ":");
    Text(Found).add("%.*s/%s", int(Length), Folder, Name);
    if (Length && access(Found, X_OK) == 0)
      return true;
    Folder += Length + (Folder[Length] == ':');
  }
  return false;
}

} // namespace

Symbolizer::Symbolizer(const char *Program) {
  if (Program) {
    if (strcmp(Program, "0") != 0)
      launch(Program);
    return;
  }
  char Path[PATH_MAX];
  if (searchPath("llvm-symbolizer", Path) ||
      searchPath("llvm-symbolizer-22", Path) ||
      searchPath("llvm-symbolizer-19", Path))
    launch(Path);
}

void Symbolizer::launch(const char *Path) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return;
  Child = _Fork();
  if (Child == 0) {
    dup2(Ends[1], STDIN_FILENO);
    dup2(Ends[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    // With no environment, it asks no debuginfod server.
    const char *Arguments[] = {Path, nullptr};
    char *Environment[] = {nullptr};
    execve(Path, const_cast<char **>(Arguments), Environment);
    _exit(127);
  }
  close(Ends[1]);
  Socket = Ends[0];
  if (Child < 0)
    stop();
}

void Symbolizer::stop() {
  if (Socket >= 0)
    close(Socket);
  if (Child > 0) {
    kill(Child, SIGKILL);
    waitpid(Child, nullptr, 0);
  }
  Socket = Child = -1;
}

void Symbolizer::lookUp(const char *Image, uint64_t Offset) {
  Unread = Answer;
  Answer[0] = '\0';
  // A request is one line, and has quotes but no escapes.
  char Quote = strchr(Image, '"') ? '\'' : '"';
  if (Socket < 0 || strchr(Image, Quote) || strchr(Image, '\n'))
    return;
  Text Request(Answer);
  Request.add("%c%s%c 0x%lx\n", Quote, Image, Quote, Offset);
  send(Socket, Answer, Request.size(), MSG_NOSIGNAL);

  // An empty line ends the answer. What does not fit is read and dropped.
  Text Reply(Answer);
  for (char Last = 0, Byte = 0; Last != '\n' || Byte != '\n'; Reply.put(Byte)) {
    Last = Byte;
    pollfd Wait = {Socket, POLLIN, 0};
    int Ready;
    while ((Ready = poll(&Wait, 1, PatienceMilliseconds)) < 0 && errno == EINTR)
      ;
    if (Ready <= 0 || read(Socket, &Byte, 1) != 1)
      return stop();
  }
}

char *Symbolizer::takeLine() {
  char *Line = Unread, *End = strchr(Line, '\n');
  if (!End || End == Line)
    return nullptr;
  *End = '\0';
  Unread = End + 1;
  return Line;
}

bool Symbolizer::next(Symbol &Out) {
  char *Function = takeLine(), *Where = takeLine();
  if (!Where)
    return false;
  if (char *Column = strrchr(Where, ':'))
    *Column = '\0';
  if (char *Slash = strrchr(Where, '/'))
    Where = Slash + 1;
  const char *Number = strrchr(Where, ':');
  Out.Function = strcmp(Function, "??") != 0 ? Function : "";
  Out.FileAndLine = Number && strcmp(Number, ":0") != 0 ? Where : "";
  return true;
}

} // namespace seedpoint
