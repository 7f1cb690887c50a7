/* Seeded collection schedules for any collector, built by any compiler. */
#ifndef SEEDPOINT_SCHEDULE_H
#define SEEDPOINT_SCHEDULE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SP_SCHEDULE_NONE = 0, SP_SCHEDULE_MINOR = 1, SP_SCHEDULE_FULL = 2 };

/* Call where collecting is safe. Counts one safepoint, at the caller's site,
 * and says whether to collect now. */
int sp_schedule_poll(void);

/* The same, for an interpreter that names its own sites. */
int sp_schedule_poll_at(uint64_t site);

/* Call after a scheduled collection, with the objects moved or freed. */
void sp_schedule_collected(size_t objects);

/* Optional. Reports bytes that this thread has allocated. SEEDPOINT_PACE holds
 * collections back only in a program that calls this. */
void sp_schedule_allocated(size_t bytes);

/* Marks the end of warm-up. Under `seedpoint sweep --fork-point`, runs fork
 * here and it returns the run's corpus file. Otherwise it returns null. */
const char *sp_fork_point(void);

#ifdef __cplusplus
}
#endif

#endif
