// The collector's tables count towards the limit, so resident memory stays
// within it plus 7% plus 4 MiB, whatever fills the heap. Nor is the heap
// found full while much of the limit is unused.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: for kind in plain aligned branches hashes finalizers pins handles weaks ephemerons sizes; do \
// RUN:   env SEEDPOINT_HEAP_LIMIT=32M %t $kind | FileCheck %s || exit 1; done
// CHECK: ok
#include "case.h"
#include "status.h"

enum { LimitKiB = 32 * 1024 };

typedef struct Link SP_GC *Chain;
struct Link {
  sp_ref item;
  Chain next;
};

static Chain chain;
static long length, least_kib = LimitKiB / 4 * 3;

SP_NATIVE static void exhausted(size_t bytes) {
  long peak = status_kib("VmHWM:");
  printf("%ld links, peak %ld KiB\n", length, peak);
  exit(CHECK(bytes && peak > least_kib && peak <= LimitKiB * 107 / 100 + 4096));
}

static void finalize(sp_ref object) { (void)object; }

static sp_ref make_item(const char *kind, Chain link) {
  if (!strcmp(kind, "hashes"))
    sp_hash(link);
  else if (!strcmp(kind, "finalizers"))
    sp_finalize(link, finalize);
  else if (!strcmp(kind, "pins"))
    sp_pin(link);
  else if (!strcmp(kind, "handles"))
    sp_handle_new(link);
  else if (!strcmp(kind, "branches"))
    return cell(length);
  else if (!strcmp(kind, "aligned"))
    return SP_NEW(long double);
  else if (!strcmp(kind, "weaks"))
    return sp_weak_new(link);
  else if (!strcmp(kind, "ephemerons"))
    return sp_ephemeron_new(chain, link);
  else if (!strcmp(kind, "sizes")) {
    sp_keep_alive(SP_NEW_ARRAY(char, length * 7919 % 300000));
    return SP_NEW_ARRAY(char, length * 4099 % 70000);
  }
  return 0;
}

int main(int argc, char **argv) {
  sp_oom_handler_set(exhausted);
  if (argc != 2)
    return 2;
  // Room is set aside for two indexes and a queue, which this does not fill.
  if (!strcmp(argv[1], "finalizers"))
    least_kib = LimitKiB / 2;
  for (;; length++) {
    Chain link = SP_NEW(struct Link);
    sp_ref item = make_item(argv[1], link);
    link->item = item;
    link->next = chain;
    chain = link;
  }
}
