// A constructor in a file that borrows nothing itself stores a borrowed address.
// RUN: seedpoint c++ -O2 -DMETHODS -I %inputs -c %s -o %t.o
// RUN: env LEVELS=-O2 %run_case %t ok c++ %s %t.o
#include "case.h"
#include <seedpoint/objects.hpp>

struct Field {
  Ref Owner;
  long *Address;
  Field(Ref Owner, long *Address);
};

#ifdef METHODS
Field::Field(Ref Owner, long *Address) : Owner(Owner), Address(Address) {}
#else
int main() {
  seedpoint::Ptr<Cell> Owner = cell(42);
  auto Held = seedpoint::make<Field>(Owner, &Owner->v);
  Owner->next = cell(1);
  sp_collect(SP_FULL);
  return CHECK(*Held->Address == 42 && Held->Owner->next->v == 1);
}
#endif
