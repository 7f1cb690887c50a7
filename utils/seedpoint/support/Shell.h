// Writes commands for a POSIX shell.
#ifndef SEEDPOINT_SUPPORT_SHELL_H
#define SEEDPOINT_SUPPORT_SHELL_H

#include "support/Text.h"

namespace seedpoint::tool {

/// One shell word that expands to exactly these bytes. The word is printable
/// UTF-8 even when they are not, so it survives a report and a clipboard.
std::string shellQuote(std::string_view Word);

std::string shellJoin(const Words &Command);

bool isVariableName(std::string_view Name);

/// Replaces each placeholder by its value, in one pass, so that a value which
/// looks like a placeholder stays as it is.
using Placeholders = std::vector<std::pair<std::string_view, std::string>>;
std::string substitute(std::string_view Text, const Placeholders &Values);

/// The same within a shell script, where the values are shell words. A
/// placeholder inside the script's own quotes still expands to its value.
std::string substituteInScript(std::string_view Script,
                               const Placeholders &Values);

} // namespace seedpoint::tool

#endif
