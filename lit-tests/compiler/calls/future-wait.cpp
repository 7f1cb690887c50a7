// A thread that waits on a future must not hold up the collection that the
// thread it waits for needs.
// RUN: env LEVELS=-O1 %run_case %t ok c++ %s
#include "case.h"
#include <future>

int main() {
  Ref a = cell(3);
  long sum = std::async(std::launch::async, [] { return busy(100); }).get();
  return CHECK(sum + a->v == 4953);
}
