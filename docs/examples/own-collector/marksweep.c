/* A program with its own mark-sweep collector, and one rooting bug. It needs no
 * plugin, and any C compiler builds it:
 *
 *   cc -g marksweep.c $(seedpoint config --schedule-cflags) \
 *      $(seedpoint config --schedule-libs) -o marksweep
 *   ./marksweep                                          prints 499507
 *   SEEDPOINT_SEED=1 SEEDPOINT_POLICY=guided ./marksweep   crashes
 *
 * -DFIXED mends the bug. */
#include <seedpoint/schedule.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { HeapCells = 4096, MaxRoots = 16 };

typedef struct Cell {
  struct Cell *Head, *Tail;
  long Number;
  bool Marked, InUse;
} Cell;

static Cell Heap[HeapCells];
static size_t CellsInUse, NextCell;
static Cell *Roots[MaxRoots];
static size_t RootCount;

static void mark(Cell *C) {
  for (; C && !C->Marked; C = C->Tail) {
    if (!C->InUse) {
      fputs("marksweep: a live cell points at a freed one\n", stderr);
      abort();
    }
    C->Marked = true;
    mark(C->Head);
  }
}

/* Returns the number of cells that died. */
static size_t collect(void) {
  for (size_t I = 0; I < RootCount; I++)
    mark(Roots[I]);
  size_t Freed = 0;
  for (Cell *C = Heap; C < Heap + HeapCells; C++) {
    if (!C->Marked) {
      Freed += C->InUse;
      /* Wiping a dead cell makes a later use of it fail. */
      *C = (Cell){0};
    }
    C->Marked = false;
  }
  CellsInUse -= Freed;
  return Freed;
}

static Cell *allocate(void) {
  /* These three calls are all that Seedpoint needs. */
  if (sp_schedule_poll())
    sp_schedule_collected(collect());
  sp_schedule_allocated(sizeof(Cell));

  if (CellsInUse == HeapCells)
    collect();
  if (CellsInUse == HeapCells) {
    fputs("marksweep: out of memory\n", stderr);
    abort();
  }
  /* Going round the heap leaves a freed cell empty for as long as can be. */
  do
    NextCell = (NextCell + 1) % HeapCells;
  while (Heap[NextCell].InUse);
  CellsInUse++;
  Heap[NextCell].InUse = true;
  return &Heap[NextCell];
}

static Cell *number(long Value) {
  Cell *C = allocate();
  C->Number = Value;
  return C;
}

static Cell *cons(Cell *Head, Cell *Tail) {
  Roots[RootCount++] = Head;
  Roots[RootCount++] = Tail;
  Cell *C = allocate();
  RootCount -= 2;
  C->Head = Head;
  C->Tail = Tail;
  return C;
}

static Cell *pair(long First, long Second) {
  Cell *Rest = cons(number(Second), NULL);
#ifdef FIXED
  Roots[RootCount++] = Rest;
#endif
  Cell *Head = number(First); /* The bug: nothing roots Rest here. */
#ifdef FIXED
  RootCount--;
#endif
  return cons(Head, Rest);
}

static long sum(const Cell *List) {
  long Total = 0;
  for (; List; List = List->Tail)
    Total += List->Head->Number;
  return Total;
}

int main(void) {
  Cell **List = &Roots[RootCount++];
  for (long I = 0; I < 1000; I++) {
    Cell *Item = number(I);
    *List = cons(Item, *List);
  }
  printf("%ld\n", sum(*List) + sum(pair(3, 4)));
}
