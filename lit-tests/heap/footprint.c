// The process stays near the size of its live objects, whatever their shape.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t pins | FileCheck %s
// RUN: %t passing-pins 48 128 | FileCheck %s
// RUN: %t passing-pins 256 4096 | FileCheck %s
// RUN: %t passing-pins 1000 8192 | FileCheck %s
// RUN: %t buffers 11000 | FileCheck %s
// RUN: %t buffers 16384 | FileCheck %s
// RUN: %t buffers 32768 | FileCheck %s
// RUN: %t finalized 20000 | FileCheck %s
// RUN: %t owners 500000 | FileCheck %s
// RUN: %t dropped 0 | FileCheck %s
// RUN: %t dropped 16 | FileCheck %s
// CHECK: ok
#include "case.h"
#include "status.h"

enum { MiB = 1 << 20 };

static char SP_GC *volatile scratch;

static void make_garbage(long bytes) {
  for (; bytes > 0; bytes -= 512)
    scratch = SP_NEW_ARRAY(char, 496);
}

static int is_within(const char *field, long mib) {
  printf("%s %ld KiB\n", field, status_kib(field));
  return status_kib(field) < mib * 1024;
}

// Each pin is in a block of its own, among objects that die young.
static int pins(void) {
  enum { Count = 10000 };
  static struct Cell *pinned[Count];
  for (long i = 0; i < Count; i++) {
    pinned[i] = sp_pin(cell(i));
    make_garbage(32768);
  }
  int intact = 1;
  for (long i = 0; i < Count; i++)
    intact &= pinned[i]->v == i;
  return intact && is_within("VmHWM:", 32);
}

// Pins come and go in no order, so every block keeps a few for long. With their
// entries in the table they take 9 MiB.
static int passing_pins(long size, long garbage) {
  long count = 9L * MiB / (size + 48);
  long **pinned = calloc(count, sizeof *pinned);
  uint64_t random = 1;
  int intact = 1;
  for (long i = 0; i < 6 * count; i++) {
    random = random * 6364136223846793005U + 1;
    long at = i < count ? i : (long)(random >> 33) % count;
    if (pinned[at]) {
      intact &= *pinned[at] == at;
      sp_unpin((sp_ref)pinned[at]);
    }
    pinned[at] = sp_pin(SP_NEW_ARRAY(long, size / 8));
    *pinned[at] = at;
    for (long left = garbage; left > 0; left -= 512)
      scratch = SP_NEW_ARRAY(char, left < 512 ? left : 496);
  }
  free(pinned);
  return intact && is_within("VmHWM:", 42);
}

// No two of these fit a block well.
static int buffers(long size) {
  long count = 96L * MiB / size;
  sp_ref SP_GC *table = SP_NEW_ARRAY(sp_ref, count);
  for (long i = 0; i < count; i++) {
    char SP_GC *made = SP_NEW_ARRAY(char, size);
    for (long at = 0; at < size; at += 1024)
      made[at] = 1;
    table[i] = made;
  }
  sp_collect(SP_FULL);
  int fits = is_within("VmHWM:", 96 * 8 / 5 + 24) && is_within("VmRSS:", 136);
  sp_keep_alive(table);
  return fits;
}

static void ignore(sp_ref object) { (void)object; }

// Each buffer dies old, and outlasts one marking for its finalizer.
static int finalized(long size) {
  long count = 64L * MiB / size;
  sp_ref SP_GC *table = SP_NEW_ARRAY(sp_ref, count);
  size_t run = 0;
  for (long i = 0; i < 7 * count; i++) {
    char SP_GC *made = SP_NEW_ARRAY(char, size);
    sp_finalize(made, ignore);
    table[i % count] = made;
    run += sp_run_finalizers();
  }
  return run > 4 * (size_t)count && is_within("VmHWM:", 160);
}

// The objects are smaller than their entries in the tables, which must not earn
// them room to grow into.
static int owners(long count) {
  sp_ref SP_GC *table = SP_NEW_ARRAY(sp_ref, count);
  uint64_t random = 1;
  size_t run = 0;
  for (long i = 0; i < 6 * count; i++) {
    Ref made = cell(i);
    sp_finalize(made, ignore);
    random = random * 6364136223846793005U + 1;
    table[(random >> 33) % count] = made;
    if (i % 64 == 0)
      run += sp_run_finalizers();
  }
  return run > 3 * (size_t)count && is_within("VmHWM:", 88);
}

// A long list dies, all of it or all but every so many cells, and the program
// asks for no collection.
static int dropped(long stride) {
  static Ref volatile list;
  for (long i = 0; i < 4000000; i++) {
    Ref made = cell(i);
    made->next = list;
    list = made;
  }
  int was_large = !is_within("VmRSS:", 90);
  for (Ref at = list; at && stride; at = at->next)
    for (long i = 1; i < stride && at->next; i++)
      at->next = at->next->next;
  list = stride ? list : 0;
  make_garbage(20L * 96 * MiB);
  return was_large && is_within("VmRSS:", 40);
}

int main(int argc, char **argv) {
  if (argc < 3)
    return CHECK(pins());
  long size = atol(argv[2]);
  if (!strcmp(argv[1], "passing-pins"))
    return CHECK(passing_pins(size, atol(argv[3])));
  if (!strcmp(argv[1], "owners"))
    return CHECK(owners(size));
  if (!strcmp(argv[1], "finalized"))
    return CHECK(finalized(size));
  return CHECK(strcmp(argv[1], "buffers") ? dropped(size) : buffers(size));
}
