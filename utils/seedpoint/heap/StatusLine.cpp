#include "heap/StatusLine.h"

#include "report/Page.h"

#include <fmt/core.h>

#include <unistd.h>

namespace seedpoint::tool::heap {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

StatusLine::StatusLine(bool Quiet)
    : Quiet(Quiet), Live(isTerminal(STDERR_FILENO)), Next(Clock::now() + 1s) {}

void StatusLine::show(std::string_view Text) {
  if (Quiet || Clock::now() < Next)
    return;
  Next = Clock::now() + (Live ? 0ms : 3000ms);
  if (Live)
    fmt::print(stderr, "\r{}\033[K", Text);
  else
    fmt::print(stderr, "{}\n", Text);
  Drawn = Live;
}

void StatusLine::clear() {
  if (Drawn)
    std::fputs("\r\033[K", stderr);
  Drawn = false;
}

} // namespace seedpoint::tool::heap
