#include "supervise/Watch.h"

#include "supervise/Supervisor.h"
#include "support/Error.h"

#include <cmath>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace seedpoint::tool {

static constexpr size_t ErrorBytes = 64 << 10;
static constexpr size_t TailBytes = 16 << 10;
static constexpr double MemoryCheckSeconds = 0.02;
static constexpr int QuietMilliseconds = 3;

void Output::add(std::string_view Bytes, size_t HeadLimit) {
  Size += Bytes.size();
  Hash.add(Bytes);
  const size_t Fits = std::min(Bytes.size(), HeadLimit - Head.size());
  Head += Bytes.substr(0, Fits);
  Tail += Bytes.substr(Fits);
  if (Tail.size() > TailBytes)
    Tail.erase(0, Tail.size() - TailBytes);
}

std::string Output::text() const {
  return Head + (Size > Head.size() + Tail.size() ? "\n...\n" : "") + Tail;
}

std::string signalName(int Signal) {
  const char *Name = sigabbrev_np(Signal);
  return Name ? fmt::format("SIG{}", Name) : std::to_string(Signal);
}

std::string Observed::describeEnd() const {
  return WIFSIGNALED(Status)
             ? "signal " + signalName(WTERMSIG(Status))
             : fmt::format("exit status {}", WEXITSTATUS(Status));
}

std::string Observed::lastErrors() const {
  const std::string Text = Err.text();
  Words Lines;
  for (const std::string_view Line : splitLines(Text))
    if (!Line.starts_with("[seedpoint] ") || contains(Line, "warning"))
      Lines.emplace_back(Line);
  constexpr size_t MostLines = 10;
  Lines.erase(Lines.begin(), Lines.end() - std::min(Lines.size(), MostLines));
  return lastBytes(trimRight(join(Lines, "\n")), 1000);
}

Watch::Watch(const Limits &Bounds, Descriptor Input)
    : Bounds(Bounds), Input(std::move(Input)), Pipes{openPipe(), openPipe()},
      Start(std::chrono::steady_clock::now()) {
  // The writing ends stay open here, so a pipe is readable only with data.
  for (const auto &Pipe : Pipes)
    fcntl(Pipe.first.get(), F_SETFL, O_NONBLOCK);
}

Streams Watch::streams() const {
  return {Input.get(), Pipes[0].second.get(), Pipes[1].second.get()};
}

double Watch::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

bool Watch::pump(size_t Stream) {
  char Block[64 << 10];
  const ssize_t Size = read(Pipes[Stream].first.get(), Block, sizeof Block);
  if (Size <= 0)
    return false;
  (Stream ? Seen.Err : Seen.Out)
      .add({Block, size_t(Size)}, Stream ? ErrorBytes : Bounds.OutputBytes);
  return true;
}

bool Watch::until(std::array<int, 2> Awaited,
                  const std::function<pid_t()> &Group) {
  pollfd Polled[] = {{Pipes[0].first.get(), POLLIN, 0},
                     {Pipes[1].first.get(), POLLIN, 0},
                     {Awaited[0], POLLIN, 0},
                     {Awaited[1], POLLIN, 0},
                     {stopDescriptor(), POLLIN, 0}};
  // A short run's output fits in its pipes, so don't wake for each line of it.
  poll(Polled + 2, std::size(Polled) - 2, QuietMilliseconds);
  const double Interval = Bounds.MemoryBytes ? MemoryCheckSeconds : 3600;
  for (double NextCheck = elapsed() + Interval;;) {
    const double Wait = std::min(Bounds.Seconds, NextCheck) - elapsed();
    const int Ready =
        poll(Polled, std::size(Polled), std::ceil(std::max(Wait, 0.0) * 1000));
    if (stopRequested())
      throw Interrupted();
    if (Ready > 0 && (Polled[2].revents || Polled[3].revents))
      return true;
    for (size_t Stream = 0; Ready > 0 && Stream < 2; ++Stream)
      if (Polled[Stream].revents)
        pump(Stream);

    if (elapsed() >= Bounds.Seconds) {
      Seen.CutOff = Cut::Time;
      return false;
    }
    if (elapsed() >= NextCheck) {
      const pid_t Leader = Bounds.MemoryBytes ? Group() : 0;
      if (Leader && groupMemory(Leader) > Bounds.MemoryBytes) {
        Seen.CutOff = Cut::Memory;
        return false;
      }
      NextCheck = elapsed() + Interval;
    }
  }
}

Observed Watch::finish(const Ending &End) {
  // A pipe holds at most 1 MiB, unless a stray process keeps refilling it.
  constexpr int MostBlocks = 32;
  for (size_t Stream = 0; Stream < 2; ++Stream)
    for (int Block = 0; Block < MostBlocks && pump(Stream); ++Block) {
    }
  // The peak counts too, so the verdict does not depend on when we looked.
  if (Bounds.MemoryBytes && End.PeakBytes > Bounds.MemoryBytes)
    Seen.CutOff = Cut::Memory;
  Seen.Status = End.Status;
  Seen.Seconds = elapsed();
  return std::exchange(Seen, {});
}

Observed execute(const Words &Args, const Settings &Changes, Descriptor Input,
                 const Limits &Bounds, Process::Channel Extra,
                 Layout Addresses) {
  Watch Watcher(Bounds, std::move(Input));
  Process Child(Args, Changes, Watcher.streams(), Extra, Addresses);
  Watcher.until({Child.endDescriptor(), -1}, [&] { return Child.pid(); });
  const pid_t Pid = Child.pid();
  Observed Seen = Watcher.finish(Child.finish());
  Seen.Pid = Pid;
  return Seen;
}

} // namespace seedpoint::tool
