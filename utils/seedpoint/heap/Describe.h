// `seedpoint heap`.
#ifndef SEEDPOINT_HEAP_DESCRIBE_H
#define SEEDPOINT_HEAP_DESCRIBE_H

#include <string>

namespace seedpoint::tool::heap {

struct Request {
  std::string Path;
  /// These two may be empty.
  std::string BaselinePath, Why;
  /// The most rows in a table, and the most paths.
  size_t Rows = 20;
  bool Quiet = false;
};

void describe(const Request &Wanted);

} // namespace seedpoint::tool::heap

#endif
