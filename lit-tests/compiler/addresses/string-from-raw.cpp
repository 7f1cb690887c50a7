// The allocator is made between the address and the call that is given it.
//
// RUN: env LEVELS='-O0 -O2' %run_case %t ok c++ -std=c++17 %s
#include "case.h"

#include <string>

int main() {
  char SP_GC *text = sp_strdup("longer than a string holds in place");
  cell(1);
  std::string copy(static_cast<char *>(sp_raw(text)));
  return CHECK(copy == "longer than a string holds in place");
}
