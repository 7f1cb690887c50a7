// Descriptors never run out while dead objects own them, however large the heap
// is and wherever their owners die. The arguments are the process's limit, the
// live MiB, the owners held at once, the descriptors of each, and the KiB of
// garbage for each.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t ring 1024 100 300 1 4 | FileCheck %s
// RUN: %t ring 1024 30 950 1 0 | FileCheck %s
// RUN: %t ring 256 30 20 4 64 | FileCheck %s
// RUN: %t ring 64 30 1 1 0 | FileCheck %s
// RUN: %t batches 1024 30 980 1 1 | FileCheck %s
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=0.000001 %t ring 1024 30 600 1 4 | FileCheck %s
// CHECK: ok
#include "case.h"

#include <sys/resource.h>
#include <unistd.h>

enum { Files = 4000, MostEach = 4 };

struct File {
  int descriptors[MostEach];
};

static long each;

static void close_file(sp_ref owner) {
  for (long i = 0; i < each; i++)
    close(((struct File SP_GC *)owner)->descriptors[i]);
}

static sp_ref open_file(void) {
  struct File SP_GC *file = SP_NEW(struct File);
  for (long i = 0; i < each; i++)
    if ((file->descriptors[i] = dup(STDOUT_FILENO)) < 0)
      return 0;
  sp_finalize(file, close_file);
  return file;
}

static uint64_t full_collections(void) {
  sp_stats stats;
  sp_stats_get(&stats);
  return stats.full_collections;
}

int main(int argc, char **argv) {
  if (argc != 7)
    return 2;
  struct rlimit limit = {atol(argv[2]), atol(argv[2])};
  long cells = (atol(argv[3]) << 20) / 256, held = atol(argv[4]);
  each = atol(argv[5]);
  if (setrlimit(RLIMIT_NOFILE, &limit))
    return 2;
  sp_ref SP_GC *ballast = SP_NEW_ARRAY(sp_ref, cells);
  for (long i = 0; i < cells; i++)
    ballast[i] = SP_NEW_ARRAY(char, 232);
  sp_collect(SP_FULL);

  uint64_t before = full_collections();
  sp_ref SP_GC *files = 0;
  long opened = 0;
  for (; opened < Files; opened++) {
    if (!files || (!strcmp(argv[1], "batches") && opened % held == 0))
      files = SP_NEW_ARRAY(sp_ref, held);
    sp_ref file = open_file();
    if (!file)
      break;
    files[opened % held] = file;
    for (long kib = atol(argv[6]); kib; kib--)
      sp_keep_alive(SP_NEW_ARRAY(char, 1008));
    sp_run_finalizers();
  }
  sp_keep_alive(ballast);

  // Each marking must win back a fair part of the spare descriptors, and none
  // is needed for owners that die young.
  long markings = (long)(full_collections() - before);
  long spare = (long)limit.rlim_cur / each - held;
  printf("%ld files, %ld markings\n", opened, markings);
  return CHECK(opened == Files &&
               markings <= (held == 1 ? 2 : 8 + 4L * Files / spare));
}
