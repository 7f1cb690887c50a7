// A new array reads as zero wherever the program has not written, in memory
// that was full of other bytes, and however the clearing was shortened.
// RUN: env LEVELS=-O2 %run_case %t ok cc %s
// RUN: env SEEDPOINT_PROTECT=poison %t | FileCheck %s --check-prefix=OK
// RUN: seedpoint cc -O2 -I%inputs -S -emit-llvm %s -o - | FileCheck %s
// OK: ok
#include "case.h"

#include <sys/resource.h>

typedef char SP_GC *Bytes;
typedef struct Text SP_GC Text;
struct Text {
  long length, hash;
  char bytes[];
};

enum { Longest = 100001 };
static char ones[Longest];

// CHECK-LABEL: @copied(
// CHECK-DAG: sp_alloc_unfilled
// CHECK-DAG: call void @sp_clear_rest
NOINLINE Bytes copied(long length, long kept) {
  Bytes made = SP_NEW_ARRAY(char, length);
  memcpy((char *)made, ones, kept);
  return made;
}

// CHECK-LABEL: @filled_if(
// CHECK: sp_alloc_unfilled
NOINLINE Bytes filled_if(int wanted, long length, long kept) {
  Bytes made = SP_NEW_ARRAY(char, length);
  if (wanted)
    memset((char *)made, 1, kept);
  return made;
}

// CHECK-LABEL: @with_head(
// CHECK: sp_alloc_unfilled
NOINLINE Text *with_head(long length, long kept) {
  Text *made = SP_NEW_FLEX(Text, length);
  made->length = length;
  memcpy((char *)made->bytes, ones, kept);
  return made;
}

// Each of the rest is cleared whole.
// CHECK-LABEL: @written_first(
// CHECK-NOT: sp_alloc_unfilled
NOINLINE Bytes written_first(long length, long kept) {
  Bytes made = SP_NEW_ARRAY(char, length);
  made[length - 1] = 2;
  memcpy((char *)made, ones, kept);
  return made;
}

NOINLINE Bytes past_the_start(long length, long kept) {
  Bytes made = SP_NEW_ARRAY(char, length);
  memcpy((char *)made + 1, ones, kept);
  return made;
}

NOINLINE Ref SP_GC *references(long length, Ref SP_GC *from, long kept) {
  Ref SP_GC *made = SP_NEW_ARRAY(Ref, length);
  memcpy((void *)made, (void *)from, kept * sizeof(Ref));
  return made;
}

NOINLINE static int holds(Bytes bytes, long length, long kept) {
  int wrong = 0;
  for (long i = 0; i < length; i++)
    wrong |= bytes[i] != (i < kept);
  return !wrong;
}

// The next objects take the place of these.
NOINLINE static void soil(long length) {
  for (int i = 0; i < 12; i++)
    sp_keep_alive(filled_if(1, length + 64, length + 64));
  for (int i = 0; i < 2; i++)
    sp_collect(SP_MINOR);
}

NOINLINE static int reads_zero(long length) {
  long kept = length / 3;
  soil(length);
  Bytes first = copied(length, kept);
  Text *text = with_head(length, kept);
  Bytes ended = written_first(length, kept);
  int ok = holds(first, length, kept) && holds(text->bytes, length, kept) &&
           text->length == length && !text->hash && ended[length - 1] == 2 &&
           holds(filled_if(0, length, kept), length, 0) &&
           holds(filled_if(1, length, kept), length, kept) &&
           holds(sp_resize(copied(kept, kept), length), length, kept) &&
           !past_the_start(length, kept)[0];
  sp_collect(SP_MINOR);
  return ok && holds(first, length, kept);
}

// Pages that come from the system are zero already.
NOINLINE static int touches_little(void) {
  struct rusage usage;
  sp_keep_alive(copied(200 << 20, 100));
  return !getrusage(RUSAGE_SELF, &usage) && usage.ru_maxrss < 150 << 10;
}

// CHECK-LABEL: @main(
int main(void) {
  static const long lengths[] = {1,    8,     9,     24,     40,   48,
                                 56,   64,    65,    2016,   2017, 2032,
                                 2033, 32720, 32721, Longest};
  memset(ones, 1, sizeof ones);
  int ok = 1;
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
    ok &= reads_zero(lengths[i]);
  sp_stats stats;
  sp_stats_get(&stats);
  puts(ok && touches_little() && stats.objects_moved ? "ok" : "wrong");
}
