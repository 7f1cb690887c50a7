// The union of the calling contexts that many runs reached and collected at.
#ifndef SEEDPOINT_SWEEP_CONTEXTLOG_H
#define SEEDPOINT_SWEEP_CONTEXTLOG_H

#include "report/Report.h"
#include "supervise/Symbolizer.h"

#include <mutex>
#include <unordered_map>

namespace seedpoint::tool {

/// Safe to use from several threads.
class ContextLog {
public:
  /// The contexts of a program that was built for one case belong to that
  /// `Owner`. With no owner they are shared by all cases.
  void add(const Record &R, const std::string &Owner);

  /// Names the contexts of a case's own program, while that still exists.
  void close(const std::string &Owner, Symbolizer &Symbols);

  /// Names the rest.
  Coverage finish(Symbolizer &Symbols);

private:
  /// Frames by a hash of their places from the safepoint up, which is the same
  /// on every machine. The places' images are those of `Files`.
  struct Tree {
    struct Node {
      protocol::Place Where;
      uint64_t Callee;
      uint32_t Flags;
    };
    std::unordered_map<uint64_t, Node> Frames;
    Record Files;
  };

  std::map<std::string, Tree> Open;
  Coverage Named;
  size_t StacksNamed = 0;
  std::mutex Mutex;
};

} // namespace seedpoint::tool

#endif
