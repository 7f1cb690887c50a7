// A borrowed address in a global, in memory from `new` or in a std::function
// anchors its object.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok c++ -std=c++17 %s
#include "case.h"
#include <functional>
#include <seedpoint/gc.hpp>
using seedpoint::make, seedpoint::Ptr;

static long *Global;

struct Counter {
  long Count;
  NOINLINE void publish() { Global = &Count; }
  NOINLINE void publishTo(long **Place) { *Place = &Count; }
};

NOINLINE static std::function<long()> largeClosure(long &Source) {
  long Padding[8] = {};
  return [Padding, &Source] { return Source + Padding[7]; };
}

int main() {
  Ptr<Counter> A = make<Counter>(1), B = make<Counter>(2);
  Ptr<Counter> C = make<Counter>(3), D = make<Counter>(4);
  auto **Place = new long *;
  A->publish();
  B->publishTo(Place);
  long &Third = C->Count, &Fourth = D->Count;
  auto *Far = new std::function<long()>([&Third] { return Third; });
  std::function<long()> Near = [&Fourth] { return Fourth; };
  Ptr<Counter> E = make<Counter>(5);
  std::function<long()> Large = largeClosure(E->Count);
  busy(10);
  sp_collect(SP_FULL);
  ++A->Count, ++B->Count, ++C->Count, ++D->Count, ++E->Count;
  return CHECK(*Global == 2 && **Place == 3 && (*Far)() == 4 && Near() == 5 &&
               Large() == 6);
}
