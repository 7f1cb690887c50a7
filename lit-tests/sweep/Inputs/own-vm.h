// A small runtime with a collector of its own. Its cells come from malloc, and
// one root keeps a list of them. It polls several calls below its callers.
#pragma once
#include <seedpoint/schedule.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

typedef struct Cell {
  struct Cell *next, *older;
  long value;
  bool marked;
} Cell;

static Cell *newest, *root;

#ifdef TRACKED
#define resize sp_track_realloc
#else
#define resize realloc
#endif

static inline size_t collect(void) {
  size_t freed = 0;
  for (Cell *cell = root; cell; cell = cell->next)
    cell->marked = true;
  for (Cell **link = &newest, *cell = 0; (cell = *link);) {
    if (cell->marked) {
      cell->marked = false;
      link = &cell->older;
      continue;
    }
    *link = cell->older;
    *(volatile long *)&cell->value = -1;
    free(resize(cell, 0));
    freed++;
  }
  return freed;
}

NOINLINE static void pollOnce(void) {
  if (sp_schedule_poll())
    sp_schedule_collected(collect());
}
NOINLINE static void *reserve(size_t bytes) {
  pollOnce();
  return resize(0, bytes);
}
NOINLINE static Cell *allocate(void) {
  Cell *cell = reserve(sizeof *cell);
  *cell = (Cell){.older = newest};
  return newest = cell;
}
NOINLINE static Cell *box(long value) {
  Cell *cell = allocate();
  cell->value = value;
  return cell;
}
