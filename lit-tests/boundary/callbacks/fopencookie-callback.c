// fgets on a stream from fopencookie calls back into code that allocates. The
// callback may use the heap like any other code.
//
// RUN: %try
#define _GNU_SOURCE
#include "case.h"

static Ref chunks;

static ssize_t produce(void *cookie, char *buffer, size_t size) {
  Ref chunk = cell(chunks ? chunks->v + 1 : 1);
  chunk->next = chunks;
  chunks = chunk;
  sp_collect(SP_MINOR);
  return chunks->v > 3 ? 0 : snprintf(buffer, size, "%ld\n", chunks->v);
}

int main(void) {
  FILE *in = fopencookie(0, "r", (cookie_io_functions_t){.read = produce});
  Ref sum = cell(0);
  char line[32];
  while (fgets(line, sizeof line, in))
    sum->v += atol(line);
  fclose(in);
  return CHECK(sum->v == 6);
}
