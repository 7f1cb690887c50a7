// The program that ForkServerTest supervises. Its input says how a run ends.
#include <seedpoint/schedule.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void work() {
  for (int I = 0; I < 1000; ++I)
    if (sp_schedule_poll())
      sp_schedule_collected(1);
}

static void *waitForever(void *) {
  pause();
  return nullptr;
}

int main(int Count, char **Arguments) {
  const char *Mode = Count > 1 ? Arguments[1] : "";
  work();
  printf("warm\n");
  if (strcmp(Mode, "early") == 0)
    return 0;
  if (pthread_t Thread; strcmp(Mode, "thread") == 0)
    pthread_create(&Thread, nullptr, waitForever, nullptr);

  int Own = open(Arguments[0], O_RDONLY);
  lseek(Own, 1, SEEK_SET);

  const char *Input = sp_fork_point();
  char Magic[4] = {};
  if (read(Own, Magic, 3) != 3 || strcmp(Magic, "ELF") != 0)
    return 4;
  Input = Input ? Input : "";
  work();
  printf("input=%s\n", Input);
  if (strcmp(Input, "hang") == 0)
    pause();
  if (strcmp(Input, "kill") == 0)
    raise(SIGKILL);
  if (strcmp(Input, "abort") == 0)
    abort();
  return 3;
}
