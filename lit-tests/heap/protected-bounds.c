// Protection keeps memory and mappings bounded, and outlasts its addresses.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_PROTECT=1 %t 20000 0 | FileCheck %s
// WRAPPED: warning: SEEDPOINT_PROTECT=1 has used all 2048 MiB of its addresses
// CHECK: ok
//
// A low `ulimit -v` leaves it 2 GiB of addresses.
// RUN: sh -c 'ulimit -v 65536 && SEEDPOINT_PROTECT=1 exec "$0" 1500 2000000' %t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=WRAPPED,CHECK
#include "case.h"
#include "status.h"

static long count_mappings(void) {
  long lines = 0;
  FILE *maps = fopen("/proc/self/maps", "r");
  if (!maps)
    return 0;
  for (int c; (c = fgetc(maps)) != EOF;)
    lines += c == '\n';
  fclose(maps);
  return lines;
}

// The arguments are the collections, and the bytes of garbage before each.
int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  long rounds = atol(argv[1]), sum = 0;
  Ref recent[16] = {0};
  Ref pinned = cell(7);
  sp_pin(pinned);
  for (long i = 0; i < rounds; i++) {
    recent[i % 16] = cell(1);
    sp_keep_alive(SP_NEW_ARRAY(char, atol(argv[2])));
    sp_collect(i % 1000 ? SP_MINOR : SP_FULL);
  }
  for (int i = 0; i < 16; i++)
    sum += recent[i]->v;
  return CHECK(sum == 16 && pinned->v == 7 && count_mappings() < 100 &&
               status_kib("VmHWM:") < 32L * 1024 && status_kib("VmPTE:") < 512);
}
