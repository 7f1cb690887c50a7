// A library installs the program's handler, which jumps out of whatever it has
// interrupted. The library reads back the handler that it installed.
//
// RUN: env SETTINGS='SEED=1 RATE=0.01' %try
#include <signal.h>

int install(int number, void (*handler)(int));

#ifdef FOREIGN
int install(int number, void (*handler)(int)) {
  struct sigaction now;
  return signal(number, handler) == SIG_DFL && !sigaction(number, 0, &now) &&
         now.sa_handler == handler;
}
#else
#include "case.h"

#include <setjmp.h>
#include <unistd.h>

static sigjmp_buf landing;
static Ref root;

static void jump(int unused) { siglongjmp(landing, 1); }

int main(void) {
  static int round;
  root = cell(7);
  int installed = install(SIGALRM, jump);
  sigsetjmp(landing, 1);
  if (++round < 100) {
    ualarm(300, 0);
    for (;;) {
      root->next = cell(round);
      sp_collect(SP_MINOR);
    }
  }
  return CHECK(installed && root->v == 7);
}
#endif
