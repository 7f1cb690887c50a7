#ifndef SEEDPOINT_HEAP_STATUSLINE_H
#define SEEDPOINT_HEAP_STATUSLINE_H

#include <chrono>
#include <string_view>

namespace seedpoint::tool::heap {

/// Tells standard error what is being done, once that has taken a while: on one
/// live line on a terminal, and otherwise in a plain line now and then.
class StatusLine {
public:
  explicit StatusLine(bool Quiet);
  StatusLine(const StatusLine &) = delete;
  ~StatusLine() { clear(); }

  void show(std::string_view Text);
  void clear();

private:
  const bool Quiet, Live;
  std::chrono::steady_clock::time_point Next;
  bool Drawn = false;
};

} // namespace seedpoint::tool::heap

#endif
