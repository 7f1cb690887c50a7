// The union of the sites that many runs reached and collected at.
#ifndef SEEDPOINT_SWEEP_SITELOG_H
#define SEEDPOINT_SWEEP_SITELOG_H

#include "report/Report.h"
#include "supervise/Record.h"

#include <mutex>
#include <unordered_map>

namespace seedpoint::tool {

/// Safe to use from several threads.
class SiteLog {
public:
  /// Code that was generated at run time, or built into `Scratch`, belongs to
  /// the one case called `Owner`. Other code is shared by all cases.
  void add(const Record &R, const std::string &Owner,
           const std::string &Scratch);

  /// Names the sites of a case's own code, while that still exists.
  void close(const std::string &Owner);

  /// Names the rest.
  Coverage finish();

private:
  using Flags = std::unordered_map<uint64_t, uint32_t>;
  /// By owner ("" if shared) and then by the image's path.
  std::map<std::string, std::map<std::string, Flags>> Open;
  Coverage Named;
  std::mutex Mutex;
};

} // namespace seedpoint::tool

#endif
