#ifndef SEEDPOINT_BASE_RUNTIMEDEPTH_H
#define SEEDPOINT_BASE_RUNTIMEDEPTH_H

namespace seedpoint {

/// Above zero while the calling thread does the runtime's own work. What it
/// asks of the C library then takes no step and reads the real clock, so the
/// order of threads does not depend on collections, detectors or a supervisor.
[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local unsigned RuntimeDepth = 0;

} // namespace seedpoint

#endif
