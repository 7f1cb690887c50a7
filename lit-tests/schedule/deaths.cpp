// The seed is never lost, however the process ends, in shared and static links.
//
// RUN: seedpoint c++ -g -O1 -I %inputs %s -c -o %t.o
// DEFINE: %{link} =
// DEFINE: %{run} = env SEEDPOINT_SEED=77 SEEDPOINT_RATE=1 SEEDPOINT_SYMBOLIZER=0 %t
// DEFINE: %{all} = seedpoint c++ %{link} %t.o -o %t && \
// DEFINE:   for how in return exit _exit _Exit quick_exit fork vfork abort throw null \
// DEFINE:     arithmetic trap raise overflow thread-overflow misuse; do \
// DEFINE:     echo "how=$how"; %{run} $how 2>&1 && echo status=0 || echo "status=$?"; \
// DEFINE:   done | grep -v '   crashed at\|   replay' | FileCheck %s --implicit-check-not=exit: --implicit-check-not=ERROR
// RUN: %{all}
// REDEFINE: %{link} = -static
// RUN: %{all}
//
// CHECK-LABEL: how=return
// CHECK-NEXT:  start: seed=77
// CHECK-NEXT:  in main
// CHECK-NEXT:  exit: seed=77 safepoints=[[#]] polls=[[#]] scheduled=[[#]] pressure=0 minors=[[#]] moved={{[1-9]}}
// CHECK-NEXT:  status=0
// CHECK-LABEL: how=exit
// CHECK:       exit: seed=77
// CHECK-NEXT:  status=3
// CHECK-LABEL: how=_exit
// CHECK:       exit: seed=77
// CHECK-NEXT:  status=4
// CHECK-LABEL: how=_Exit
// CHECK:       exit: seed=77
// CHECK-NEXT:  status=5
// CHECK-LABEL: how=quick_exit
// CHECK:       exit: seed=77
// CHECK-NEXT:  status=6
// CHECK-LABEL: how=fork
// CHECK:       exit: seed=77
// CHECK-NEXT:  status=0
// CHECK-LABEL: how=vfork
// CHECK:       exit: seed=77
// CHECK-NEXT:  status=0
// CHECK-LABEL: how=abort
// CHECK:       ERROR: SIGABRT (seed=77 safepoint={{[1-9]}}
// CHECK:       status=134
// CHECK-LABEL: how=throw
// CHECK:       ERROR: SIGABRT (seed=77 safepoint={{[1-9]}}
// CHECK:       status=134
// CHECK-LABEL: how=null
// CHECK:       ERROR: SIGSEGV: write at address 0x0 (seed=77 safepoint={{[1-9]}}
// CHECK:       status=139
// CHECK-LABEL: how=arithmetic
// CHECK:       ERROR: SIGFPE (seed=77
// CHECK:       status=136
// CHECK-LABEL: how=trap
// CHECK:       ERROR: {{SIGILL|SIGTRAP}} (seed=77
// CHECK:       status=13{{[23]}}
// CHECK-LABEL: how=raise
// CHECK:       ERROR: SIGBUS (seed=77
// CHECK:       status=135
// CHECK-LABEL: how=overflow
// CHECK:       ERROR: SIGSEGV: stack overflow {{.*}}(seed=77
// CHECK:       status=139
// CHECK-LABEL: how=thread-overflow
// CHECK:       ERROR: SIGSEGV: stack overflow {{.*}}(seed=77 safepoint=[[#]] thread=1)
// CHECK:       status=139
// CHECK-LABEL: how=misuse
// CHECK:       error: sp_inhibit_end without
// CHECK-NEXT:  ERROR: SIGABRT (seed=77
// CHECK:       status=134

#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int Zero;

SP_NATIVE static void *overflow(void *Caller) {
  volatile char Frame[256] = {};
  if (!Zero)
    overflow(const_cast<char *>(Frame));
  return Frame[0] ? Caller : nullptr;
}

// NOLINTNEXTLINE(bugprone-exception-escape): that is one of the deaths.
int main(int, char **Arguments) {
  fputs("in main\n", stderr);
  busy(10);
  auto Is = [&](const char *How) { return strcmp(Arguments[1], How) == 0; };
  if (Is("exit"))
    exit(3);
  if (Is("_exit"))
    _exit(4);
  if (Is("_Exit"))
    _Exit(5);
  if (Is("quick_exit"))
    quick_exit(6);
  if (Is("fork") && fork() == 0)
    exit(0);
  // The child shares our memory, fails to exec, and calls _exit.
  if (pid_t Child; Is("vfork"))
    posix_spawn(&Child, "/", nullptr, nullptr, Arguments, nullptr);
  if (Is("abort"))
    abort();
  if (Is("throw"))
    throw 1;
  if (Is("null"))
    *reinterpret_cast<volatile int *>(uintptr_t(Zero)) = 1;
  if (Is("arithmetic"))
    raise(SIGFPE);
  if (Is("trap"))
    __builtin_trap();
  if (Is("raise"))
    raise(SIGBUS);
  if (Is("overflow"))
    overflow(nullptr);
  if (pthread_t Thread; Is("thread-overflow")) {
    pthread_create(&Thread, nullptr, overflow, nullptr);
    pthread_join(Thread, nullptr);
  }
  if (Is("misuse"))
    sp_inhibit_end();
  wait(nullptr);
}
