// The program's own signal handlers keep working, and the seed is still printed.
//
// RUN: seedpoint cc -g -O1 -I %inputs %s -o %t
// DEFINE: %{run} = env SEEDPOINT_SEED=5 SEEDPOINT_RATE=1 SEEDPOINT_PROTECT=1 SEEDPOINT_SYMBOLIZER=0 %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not='{{(plain|info) handler}}' --implicit-check-not=ERROR
//
// One from before the runtime's is called once, in its own form, and cannot loop.
// RUN: not --crash %{run} earlier %{check} --check-prefixes=SEED,PLAIN
// RUN: not --crash %{run} earlier-info %{check} --check-prefixes=SEED,INFO
// SEED:  ERROR: SIGSEGV: write at address 0x8 (seed=5 safepoint=2)
// PLAIN: plain handler
// INFO:  info handler: the right address
//
// A later one may recover, with no report.
// RUN: %{run} repairs %{check} --check-prefix=GOES-ON
// RUN: %{run} jumps %{check} --check-prefix=GOES-ON
// GOES-ON: recovered
// GOES-ON: exit: seed=5
//
// Or it may give up, in any way.
// RUN: not --crash %{run} returns %{check} --check-prefix=GIVES-UP
// RUN: not --crash %{run} once %{check} --check-prefix=GIVES-UP
// RUN: not --crash %{run} reraises %{check} --check-prefix=GIVES-UP
// GIVES-UP: plain handler
// GIVES-UP: ERROR: SIGSEGV{{.*}} (seed=5 safepoint=2)
// RUN: not %{run} exits %{check} --check-prefix=EXITS
// EXITS: exit: seed=5
// RUN: not --crash %{run} aborts %{check} --check-prefix=ABORTS
// ABORTS: ERROR: SIGABRT (seed=5 safepoint=2)
// ABORTS: plain handler
//
// It cannot swallow a stale pointer.
// RUN: not --crash %{run} stale %{check} --check-prefix=STALE
// STALE: ERROR: stale pointer: write at offset 8
// STALE: plain handler

#include "case.h"
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *mode;
static long *volatile target = (long *)8;
static sigjmp_buf escape;

SP_NATIVE static int is(const char *name) { return strcmp(mode, name) == 0; }
SP_NATIVE static void say(const char *text) {
  (void)!write(2, text, strlen(text));
}

// NOLINTBEGIN(bugprone-signal-handler): programs do all this, and it must work.
SP_NATIVE static void plain(int number) {
  if (is("jumps"))
    siglongjmp(escape, 1);
  if (is("exits"))
    _exit(1);
  if (is("repairs")) {
    mprotect(target, 1, PROT_READ | PROT_WRITE);
    return;
  }
  say("plain handler\n");
  if (is("reraises")) {
    signal(number, SIG_DFL);
    raise(number);
  }
}
// NOLINTEND(bugprone-signal-handler)

SP_NATIVE static void with_info(int number, siginfo_t *info, void *context) {
  if (number == SIGSEGV && info->si_addr == target && context)
    say("info handler: the right address\n");
}

// This runs before any library's constructor.
SP_NATIVE static void install_early(int argc, char **argv) {
  mode = argv[argc - 1];
  struct sigaction action = {.sa_sigaction = with_info, .sa_flags = SA_SIGINFO};
  if (is("earlier-info"))
    sigaction(SIGSEGV, &action, NULL);
  if (is("earlier"))
    signal(SIGSEGV, plain);
}
__attribute__((section(".preinit_array"),
               used)) static void (*early)(int, char **) = install_early;

SP_NATIVE static int crash(void) {
  if (strncmp(mode, "earlier", 7) != 0) {
    struct sigaction old, action = {.sa_handler = plain,
                                    .sa_flags = is("once") ? SA_RESETHAND : 0};
    sigaction(is("aborts") ? SIGABRT : SIGSEGV, &action, &old);
    if (old.sa_handler != SIG_DFL)
      return 2;
  }
  Ref first = SP_NEW(struct Cell);
  SP_NEW(struct Cell);
  if (is("aborts"))
    abort();
  if (is("stale"))
    target = &((struct Cell *)sp_raw(first))->v;
  if (is("repairs"))
    target = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!sigsetjmp(escape, 1))
    *target = 1;
  say("recovered\n");
  return 0;
}

SP_NATIVE int main(void) { return crash(); }
