// Linked into each workload: prints Seedpoint's longest pause for the harness.
#include <seedpoint/gc.h>
#include <stdio.h>

__attribute__((destructor)) static void report(void) {
  sp_stats stats;
  sp_stats_get(&stats);
  fprintf(stderr, "pause_ns=%lu\n", stats.pause_longest_ns);
}
