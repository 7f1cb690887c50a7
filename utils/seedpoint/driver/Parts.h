// Where the installation's files are. They are found from the tool's own path,
// so a build folder or a prefix works wherever it is moved.
#ifndef SEEDPOINT_TOOL_DRIVER_PARTS_H
#define SEEDPOINT_TOOL_DRIVER_PARTS_H

#include <string>
#include <string_view>

namespace seedpoint::tool {

std::string includeFolder();
std::string passPlugin();
std::string clangPlugin();

/// The folder of the runtime for a target triple, or for this machine if that
/// is empty. Fails if the runtime does not support the target or was not built.
std::string runtimeFolder(std::string_view Target);

} // namespace seedpoint::tool

#endif
