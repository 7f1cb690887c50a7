// Dead objects that own much memory from malloc are destroyed soon.
// RUN: seedpoint c++ -O2 -Wall -Werror -Wno-unused-function -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// CHECK: ok
#include "case.h"
#include <algorithm>
#include <seedpoint/gc.hpp>
#include <string>

static long Waiting;

struct Text {
  std::string Bytes;
  Text() {
    Bytes.reserve(100000);
    ++Waiting;
  }
  ~Text() { --Waiting; }
};

int main() {
  long Most = 0;
  for (int I = 0; I < 8000; ++I) {
    seedpoint::make<Text>();
    Most = std::max(Most, Waiting);
  }
  fprintf(stderr, "at most %ld waited\n", Most);
  return CHECK(Most < 2000);
}
