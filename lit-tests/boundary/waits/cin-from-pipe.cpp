// One thread waits in std::cin for input that another thread sends after a
// collection. The collection does not wait for the input.
//
// RUN: %try
#include "case.h"
#include <atomic>
#include <iostream>
#include <thread>
#include <unistd.h>

int main() {
  int ends[2];
  if (pipe(ends) || dup2(ends[0], 0) < 0)
    return 2;
  std::atomic<bool> started{false};
  long sum = 0;
  std::thread reader([&] {
    Ref kept = cell(7);
    long number = 0;
    started = true;
    std::cin >> number;
    sum = kept->v + number;
  });
  while (!started)
    usleep(1000);
  usleep(100000);
  sp_collect(SP_FULL);
  if (write(ends[1], "35\n", 3) != 3)
    return 2;
  reader.join();
  return CHECK(sum == 42);
}
