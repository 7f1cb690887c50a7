// Finds the machine code of a source line.
#ifndef SEEDPOINT_SHRINK_LINES_H
#define SEEDPOINT_SHRINK_LINES_H

#include "support/Text.h"

namespace seedpoint::tool {

/// SEEDPOINT_AT_CODE looks at this many frames above a safepoint, by default.
constexpr size_t MatchedFrames = 4;

/// The ranges of a line, given as FILE:LINE, in SEEDPOINT_AT_CODE's spelling.
/// They include code that was inlined into the line. `Images` starts with the
/// executable.
Words findCodeAt(const std::string &Line, const Words &Images,
                 std::string_view Kind);

} // namespace seedpoint::tool

#endif
