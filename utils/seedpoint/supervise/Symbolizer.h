// Turns addresses into functions and source lines, with llvm-symbolizer.
#ifndef SEEDPOINT_SUPERVISE_SYMBOLIZER_H
#define SEEDPOINT_SUPERVISE_SYMBOLIZER_H

#include "supervise/Record.h"

#include <map>
#include <mutex>
#include <span>

namespace seedpoint::tool {

struct SourceFrame {
  std::string Function;
  std::string File; // as the debug information has it; "" if unknown
  uint64_t Line = 0;
  std::string Address; // "IMAGE+0xOFFSET"

  /// "cons list.c:31", or as much of that as is known.
  std::string str() const;
  bool operator==(const SourceFrame &) const = default;
};

/// The calls inlined at one address, innermost first. Never empty.
using SourceFrames = std::vector<SourceFrame>;

/// One answer for each offset. Whatever cannot be found out is left unknown.
std::vector<SourceFrames> symbolize(const std::string &Image,
                                    const std::vector<uint64_t> &Offsets);

std::string fileName(const std::string &Path);

/// The C and C++ libraries and Seedpoint's own, where no user's bug is.
bool isSystemImage(const std::string &Path);

/// "  used at      #0 cons list.c:31   #1 parse_tail parser.c:88", on as many
/// lines as it takes, each after a newline. Empty if the stack is.
std::string describeStack(std::string_view Label, const SourceFrames &Frames);

/// Symbolizes the stacks of findings, asking once for each address.
class Symbolizer {
public:
  /// Looks up all of a finding's stacks at once, which is faster.
  void prefetch(const Record &R);
  void fetch(const Record &R,
             const std::vector<std::span<const protocol::Place>> &Stacks);

  /// From the innermost frame outside the system's libraries, up to main.
  SourceFrames resolve(const Record &R, std::span<const protocol::Place> Stack);
  SourceFrames resolve(const Record &R, const protocol::Stack &Stack) {
    return resolve(R, std::span(Stack.Frames, Stack.Depth));
  }

private:
  std::mutex Mutex;
  std::map<std::pair<std::string, uint64_t>, SourceFrames> Known;
};

} // namespace seedpoint::tool

#endif
