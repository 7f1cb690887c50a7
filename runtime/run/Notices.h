// Tells a supervisor about this process, which may be one of many that a test
// runner starts. It can then name the one that failed, and run it alone.
#ifndef SEEDPOINT_RUN_NOTICES_H
#define SEEDPOINT_RUN_NOTICES_H

namespace seedpoint::run {

/// For a process that was executed, not forked: says how, and will say how it
/// ends.
void noticeStart();
/// Does nothing unless noticeStart was called.
void noticeExit(int Status);

/// Copies AddressSanitizer's report, which a runner may keep to itself.
void noticeSanitizerReports();

} // namespace seedpoint::run

#endif
