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

/* The next four are optional. With them, a use of an object that is gone says
 * where it was used, freed and allocated. They track nothing unless a schedule
 * or SEEDPOINT_PROTECT is on. Any thread may call them. */

/* For a collector whose objects come from malloc: use it for malloc, realloc
 * and free alike. A null block is allocated, and a size of 0 frees and returns
 * null. While it tracks, a resized block always moves, and a freed one faults.
 * Never give such a block to realloc or free. */
void *sp_track_realloc(void *block, size_t bytes);

/* For a collector with a heap of its own: an object now starts here, at a
 * multiple of 8. This also names the type of a block from sp_track_realloc. The
 * name may be null, and must last as long as the process. */
void sp_track_allocated(void *object, size_t bytes, const char *type);

/* An object has been copied. Its old memory is left alone, for a forwarding
 * pointer, until sp_track_freed covers it. */
void sp_track_moved(void *from, void *to);

/* This memory, one object or a whole space, is now empty. It is filled with
 * words that fault when they are used as pointers, so call this before linking
 * it into a free list. */
void sp_track_freed(void *start, size_t bytes);

/* Marks the end of warm-up. Under `seedpoint sweep --fork-point`, runs fork
 * here and it returns the run's corpus file. Otherwise it returns null. */
const char *sp_fork_point(void);

#ifdef __cplusplus
}
#endif

#endif
