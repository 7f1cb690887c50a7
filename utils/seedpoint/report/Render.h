// Shows, compares and joins reports.
#ifndef SEEDPOINT_REPORT_RENDER_H
#define SEEDPOINT_REPORT_RENDER_H

#include "report/Page.h"

namespace seedpoint::tool {

/// The failures by cause and place, and then what the sweep showed. `Profile`
/// adds the slowest files and the sites never collected at.
void renderReport(const Report &R, Page &Out, bool Profile);

/// Lists what differs from the baseline, and judges by that alone.
ExitStatus renderChanges(const Report &R, const Report &Baseline, Page &Out);

/// Holds one run in memory at a time.
void writeJUnit(const Report &R, const std::string &Path);

/// Joins one whole set of shards, or fails naming every file that is wrong.
Report mergeShards(const Words &Paths);

/// Writes whichever of the two files has a path, and prints the report.
void publish(const Report &R, const std::string &JsonPath,
             const std::string &JUnitPath);

} // namespace seedpoint::tool

#endif
