#include "list.h"

static Ref Global;

int main(void) {
  Global = cell(1000);
  Ref List = buildList(10, cell);
  sp_collect(SP_FULL);
  long Sum = Global->v + keptSum();
  for (; List; List = List->next)
    Sum += List->v;
  return CHECK(Sum == 1000 + 106 + 55);
}
