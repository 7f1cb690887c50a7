// Reads what a run's processes appended to its result file.
#ifndef SEEDPOINT_SUPERVISE_NOTICES_H
#define SEEDPOINT_SUPERVISE_NOTICES_H

#include "supervise/Record.h"

namespace seedpoint::tool {

/// Fills in Programs, Stacks and SanitizerReports, from `Offset` on.
void readNotices(const Descriptor &File, uint64_t Offset, Record &Into);

} // namespace seedpoint::tool

#endif
