// The standard library's value types and algorithms, holding references.
// RUN: seedpoint c++ -std=c++20 -O0 -I %inputs %s -o %t0
// RUN: seedpoint c++ -std=c++20 -O2 -I %inputs %s -o %t2
// RUN: %stress %t0 2>&1 | FileCheck %s
// RUN: %stress %t2 2>&1 | FileCheck %s
// CHECK: exit: {{.*}} moved={{[1-9]}}
#include "idiom.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

using Cells = std::array<Ref, 20>;

NOINLINE static Cells scrambled() {
  Cells cells;
  long next = 0;
  std::generate(cells.begin(), cells.end(),
                [&] { return cell(next++ * 7 % 20); });
  return cells;
}

static bool allocatingLess(Ref a, Ref b) { return cell(a->v)->v < b->v; }

NOINLINE static void algorithms() {
  Cells cells = scrambled();
  std::sort(cells.begin(), cells.end(), allocatingLess);
  EXPECT(cells[0]->v == 0 && cells[19]->v == 19);
  std::rotate(cells.begin(), cells.begin() + 3, cells.end());
  std::reverse(cells.begin(), cells.end());
  move_all();
  EXPECT(cells[0]->v == 2);
  std::make_heap(cells.begin(), cells.end(), allocatingLess);
  EXPECT(cells[0]->v == 19);
  Cells copy;
  std::transform(cells.begin(), cells.end(), copy.begin(),
                 [](Ref c) { return cell(c->v + 1); });
  copy.swap(cells);
  Ref sum = std::accumulate(cells.begin(), cells.end(), cell(0),
                            [](Ref a, Ref b) { return cell(a->v + b->v); });
  EXPECT(sum->v == 210);
  copy.fill(sum);
  move_all();
  EXPECT(std::count(copy.begin(), copy.end(), sum) == 20);
}

NOINLINE static std::pair<Ref, long> pairOf(long v) { return {cell(v), v}; }
NOINLINE static std::tuple<Ref, int, Ref, double> tupleOf(long v) {
  return {cell(v), 1, cell(v + 1), 0.5};
}
NOINLINE static long sumOf(std::tuple<Ref, Ref> both) {
  move_all();
  return std::get<0>(both)->v + std::get<1>(both)->v;
}

NOINLINE static void tuples() {
  auto [first, number] = pairOf(3);
  auto whole = tupleOf(4);
  Ref a, b;
  std::tie(a, std::ignore, b, std::ignore) = tupleOf(6);
  std::swap(a, b);
  Ref old = std::exchange(a, cell(9));
  EXPECT(sumOf({old, b}) == 13 && first->v == number && a->v == 9);
  EXPECT(
      std::apply([](Ref x, int, Ref y, double) { return cell(x->v)->v + y->v; },
                 whole) == 9);
  for (Ref c : {cell(1), cell(1), cell(1)})
    EXPECT(cell(1)->v == c->v);
  EXPECT(std::max({a, b, old}, allocatingLess) == a);
}

int main() {
  algorithms();
  tuples();
}
