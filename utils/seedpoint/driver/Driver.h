// The commands that build and inspect programs. Each takes the words after its
// name, and returns an exit status or throws an error for main to print.
#ifndef SEEDPOINT_TOOL_DRIVER_DRIVER_H
#define SEEDPOINT_TOOL_DRIVER_DRIVER_H

#include <string>
#include <vector>

namespace seedpoint::tool {

int runCompiler(bool Cxx, const std::vector<std::string> &Args);
int runConfig(const std::vector<std::string> &Args);
int runMaps(const std::vector<std::string> &Args);

} // namespace seedpoint::tool

#endif
