// Foreign code waits for collections: from a static archive that follows a
// hand-managed file, in bitcode, by a tail call, and made at run time.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: gcc -O2 -fPIC -DARCHIVE -c %s -o wait.o && ar rc libwait.a wait.o
// RUN: clang -O2 -flto -DARCHIVE -c %s -o bitcode.o
// RUN: gcc -O2 -ffunction-sections -I %build/include -DNATIVE -c %s -o native.o
// RUN: for link in libwait.a '-static libwait.a' '-no-pie -fno-pic libwait.a' \
// RUN:     '-flto bitcode.o'; do \
// RUN:   seedpoint cc -O2 -I %inputs %s native.o $link -o program && \
// RUN:   %stress timeout 60 ./program 2>&1 | FileCheck %inputs/moved.check || exit; done
#include "../Inputs/foreign.h"

void wait_in_library(const long *count);

#if defined(ARCHIVE)
void wait_in_library(const long *count) { await_collections(count); }
#elif defined(NATIVE)
#include <seedpoint/gc.h>
void hand_managed(void) { sp_safepoint(); }
#else
#include "../Inputs/collector.h"

#include <sys/mman.h>

// The code starts its mapping, and the page before is not readable.
static int run_generated_code(void) {
#if defined(__x86_64__)
  static const unsigned char code[] = {0xff, 0xe6}; // jmp *%rsi
#else
  static const uint32_t code[] = {0xd61f0020}; // br x1
#endif
  size_t page = 65536;
  char *start =
      (char *)mmap(0, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
      page;
  if (mprotect(start, page, PROT_READ | PROT_WRITE | PROT_EXEC))
    return 0;
  memcpy(start, code, sizeof code);
  __builtin___clear_cache(start, start + sizeof code);
  ((void (*)(const long *, void (*)(const long *)))start)(&collections,
                                                          wait_in_library);
  return 1;
}

NOINLINE static void by_tail_call(const long *count) {
  __attribute__((musttail)) return wait_in_library(count);
}

int main(void) {
  Ref kept = cell(7);
  start_collector();
  wait_in_library(&collections);
  by_tail_call(&collections);
  int ran = run_generated_code();
  stop_collector();
  return CHECK(ran && kept->v == 7);
}
#endif
