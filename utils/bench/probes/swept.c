/* Spends the given milliseconds of CPU time warming up, and then does very
 * little. */
#include <seedpoint/gc.h>
#include <stdlib.h>
#include <time.h>

SP_NATIVE static void warmUp(long Milliseconds) {
  while (clock() < Milliseconds * (CLOCKS_PER_SEC / 1000)) {
  }
}

static long SP_GC *volatile Kept;

int main(int Argc, char **Argv) {
  if (Argc > 1)
    warmUp(atol(Argv[1]));
  sp_fork_point();
  for (int I = 0; I < 2; I++)
    Kept = SP_NEW(long);
  return 0;
}
