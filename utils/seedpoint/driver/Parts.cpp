#include "driver/Parts.h"

#include "support/Error.h"
#include "support/Text.h"

#include <climits>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

#if defined(__x86_64__)
constexpr std::string_view HostProcessor = "x86_64";
#else
constexpr std::string_view HostProcessor = "aarch64";
#endif

std::string inPrefix(std::string_view Name) {
  std::string Path(PATH_MAX, '\0');
  const ssize_t Size = readlink("/proc/self/exe", Path.data(), Path.size());
  if (Size < 0)
    failSystem("read", "/proc/self/exe");
  Path.resize(Path.rfind('/', Path.rfind('/', Size) - 1) + 1);
  return Path.append(Name);
}

std::string require(std::string_view Name) {
  std::string Path = inPrefix(Name);
  if (access(Path.c_str(), R_OK) != 0)
    fail("'{}' is missing. The tool looks for its parts beside its own folder, "
         "so build or install all of Seedpoint, and move it only as a whole",
         Path);
  return Path;
}

} // namespace

std::string includeFolder() { return require("include"); }

std::string passPlugin() {
  return require("lib/SeedpointPlugin-" SEEDPOINT_LLVM_MAJOR ".so");
}

std::string clangPlugin() {
  return require("lib/SeedpointClang-" SEEDPOINT_LLVM_MAJOR ".so");
}

std::string runtimeFolder(std::string_view Target) {
  if (Target.empty())
    return require("lib");
  std::string_view Processor = Target.substr(0, Target.find('-'));
  if (Processor == "arm64" || Processor == "amd64")
    Processor = Processor == "arm64" ? "aarch64" : "x86_64";
  if ((Processor != "x86_64" && Processor != "aarch64") ||
      !(Target.ends_with("-linux-gnu") || Target.ends_with("-linux")))
    fail("there is no runtime for target '{}': Seedpoint supports "
         "x86_64-linux-gnu and aarch64-linux-gnu",
         Target);
  if (Processor == HostProcessor)
    return require("lib");
  std::string Folder = inPrefix(fmt::format("lib/{}-linux-gnu", Processor));
  if (access(Folder.c_str(), R_OK) != 0)
    fail("the runtime for {0} was not built ('{1}' is missing). Configure "
         "Seedpoint with -DSEEDPOINT_CROSS={0}-linux-gnu",
         Processor, Folder);
  return Folder;
}

} // namespace seedpoint::tool
