/* Prints the first safepoint that the schedule picks. */
#include <seedpoint/schedule.h>

#include <stdio.h>

int main(void) {
  int Safepoint = 1;
  while (Safepoint < 1000 && !sp_schedule_poll())
    ++Safepoint;
  printf("%d\n", Safepoint);
  return 0;
}
