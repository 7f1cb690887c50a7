#include "supervise/Layout.h"

#include "results/Protocol.h"
#include "supervise/Process.h"
#include "support/Error.h"
#include "support/Shell.h"

#include <filesystem>

#include <sys/personality.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace seedpoint::tool {

static constexpr unsigned long QueryPersonality = 0xffffffff;

bool canFixLayout() {
  // A personality belongs to one thread, so the probe disturbs no other.
  static const bool Allowed = [] {
    const int Before = personality(QueryPersonality);
    return Before >= 0 && personality(Before | ADDR_NO_RANDOMIZE) >= 0 &&
           personality(Before) >= 0;
  }();
  return Allowed;
}

void turnOffRandomisation() {
  personality(personality(QueryPersonality) | ADDR_NO_RANDOMIZE);
}

void padEnvironment(Words &Environment, const Words &Args) {
  const std::string Name = protocol::PaddingVariable;
  // A shell sets these two for itself, so their presence would change its
  // children's size.
  std::erase_if(Environment, [&](const std::string &Entry) {
    return Entry.starts_with(Name) || Entry.starts_with("_=") ||
           Entry.starts_with("OLDPWD=");
  });
  // The kernel copies the program's path and each string, aligns to 16 bytes,
  // and then pushes a pointer to each. An even count keeps that alignment.
  if ((Args.size() + Environment.size()) % 2 == 0)
    Environment.push_back(Name + "_2=");
  Environment.push_back(Name + "=");
  size_t Bytes = findProgram(Args[0]).size();
  for (const Words *List : {&Args, &std::as_const(Environment)})
    for (const std::string &Each : *List)
      Bytes += Each.size() + 1 + sizeof(char *);
  constexpr size_t Round = 32 << 10;
  Environment.back().append(Round - Bytes % Round, '.');
}

std::string replayWrapper() {
  static const std::string Words = [] {
    std::error_code Ignored;
    const fs::path Self = fs::read_symlink("/proc/self/exe", Ignored);
    const bool OnPath =
        Self.empty() || fs::equivalent(findProgram("seedpoint"), Self, Ignored);
    return (OnPath ? "seedpoint" : shellQuote(Self.native())) + " replay";
  }();
  return Words;
}

void executeInFixedLayout(const Words &Command) {
  if (!canFixLayout())
    fmt::print(stderr,
               "seedpoint replay: warning: this system does not let address "
               "randomisation be turned off, so addresses may differ from the "
               "run's\n");
  turnOffRandomisation();
  Words Environment = makeEnvironment({});
  padEnvironment(Environment, Command);
  execvpe(Command[0].c_str(), pointersTo(Command).data(),
          pointersTo(Environment).data());
  failSystem("run", Command[0]);
}

} // namespace seedpoint::tool
