#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A size from /proc/self/status, such as "VmHWM:", or -1.
static long status_kib(const char *field) {
  char line[256];
  long kib = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (status && fgets(line, sizeof line, status))
    if (!strncmp(line, field, strlen(field)))
      kib = atol(line + strlen(field));
  if (status)
    fclose(status);
  return kib;
}
