#include "sweep/Progress.h"

#include "report/Page.h"

#include <fmt/core.h>

#include <sys/ioctl.h>
#include <unistd.h>

namespace seedpoint::tool {

static constexpr double SecondsPerLine = 10;
static constexpr size_t MostAnnounced = 20;

/// Some CI services give a job a terminal, and still keep every redraw.
static bool isInCI() {
  const char *Value = std::getenv("CI");
  return Value && *Value && std::string_view(Value) != "false";
}

Progress::Progress(uint64_t Planned, bool Quiet)
    : Planned(Planned), Quiet(Quiet),
      Live(!Quiet && isTerminal(STDERR_FILENO) && !isInCI()),
      Start(std::chrono::steady_clock::now()) {}

double Progress::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

std::string Progress::status() const {
  return fmt::format("{}/{} runs in {:.1f} s: {}", Counts.total(), Planned,
                     elapsed(), Counts.str());
}

void Progress::draw(const std::string &Line, const char *Ending) {
  // Spaces cover the line before, which needs no escape sequence.
  std::fprintf(stderr, "%s%-*s%s", Live ? "\r" : "", int(Drawn), Line.c_str(),
               Ending);
  Drawn = *Ending ? 0 : Line.size();
}

void Progress::printLine(const std::string &Line) {
  if (!Quiet)
    draw("seedpoint: " + Line, "\n");
}

void Progress::say(const std::string &Line) {
  const std::lock_guard Lock(Mutex);
  printLine(printable(Line));
}

void Progress::add(const Run &R) {
  const std::lock_guard Lock(Mutex);
  ++Counts[R.Result];
  if (R.Result != Verdict::Fail && R.Result != Verdict::Infra)
    return;
  const bool Failed = R.Result == Verdict::Fail;
  std::set<std::string> &Announced = Failed ? Failures : Troubles;
  if (Announced.size() < MostAnnounced &&
      Announced.insert(R.Cause + (Failed ? R.Place : "")).second)
    printLine(fmt::format("{}: {}: {}", R.Id, nameOf(R.Result), R.Cause));
}

void Progress::tick() {
  const std::lock_guard Lock(Mutex);
  if (Live) {
    // A line that wrapped could not be drawn over.
    winsize Window = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &Window);
    const size_t Width = Window.ws_col ? Window.ws_col - 1 : 79;
    draw(("seedpoint: " + status()).substr(0, Width), "");
  } else if (elapsed() >= LastLine + SecondsPerLine) {
    LastLine = elapsed();
    printLine(status());
  }
}

Tally Progress::finish() {
  printLine(status());
  return Counts;
}

} // namespace seedpoint::tool
