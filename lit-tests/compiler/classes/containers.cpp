// Standard containers hold references, as locals, globals and members.
// RUN: env LEVELS="-O0 -O2" RATE=0.2 %run_case %t ok c++ %s
#include "case.h"
#include <algorithm>
#include <seedpoint/gc.hpp>
#include <string>

using seedpoint::make;
using seedpoint::Ptr;

#define REQUIRE(ok) ((ok) || (printf("line %d\n", __LINE__), exit(1), 0))

static void collect() {
  sp_collect(SP_FULL);
  sp_run_finalizers();
}

template <class Sequence> static void checkSequence(Sequence Cells) {
  for (long I = 0; I < 70; ++I)
    Cells.push_back(cell(I));
  auto Before = (uintptr_t)Cells.front();
  Cells.erase(std::next(Cells.begin()));
  Sequence Copy = Cells, Moved = std::move(Cells);
  Cells.clear();
  Cells.push_back(cell(1));
  Copy.swap(Moved);
  Moved = Sequence();
  collect();
  long Sum = 0;
  for (Ref &Each : Copy)
    Sum += cell(0)->v + Each->v;
  REQUIRE(Sum + Cells.back()->v == 2415 && (uintptr_t)Copy.front() != Before);
}

static seedpoint::unordered_map<Ptr<Cell>, Ref> Twins;

static void checkKeys() {
  seedpoint::vector<Ptr<Cell>> Keys;
  seedpoint::set<Ptr<Cell>> Seen;
  for (long I = 0; I < 30; ++I) {
    Keys.push_back(cell(29 - I));
    Seen.insert(Keys.back());
    Twins[Keys.back()] = cell(29 - I);
  }
  std::sort(Keys.begin(), Keys.end(),
            [](Ptr<Cell> A, Ptr<Cell> B) { return cell(A->v)->v < B->v; });
  collect();
  for (long I = 0; I < 30; ++I)
    REQUIRE(Seen.count(Keys[I]) && Twins.at(Keys[I])->v == I);
}

static int Alive;
struct Scope {
  seedpoint::map<std::string, Ptr<Scope>> Names;
  seedpoint::vector<Ref> Cells;
  Scope() { ++Alive; }
  ~Scope() { --Alive; }
};
static seedpoint::vector<Ref> Pending;

NOINLINE static Ptr<Scope> makeCycle() {
  auto Outer = make<Scope>();
  Outer->Names["inner"] = make<Scope>();
  Outer->Names["inner"]->Names["outer"] = Outer;
  Pending = {cell(1), cell(2), cell(3)};
  Outer->Cells = std::move(Pending);
  return Outer->Names["inner"];
}

NOINLINE static void checkMembers() {
  Ptr<Scope> Inner = makeCycle();
  long Sum = 0;
  // The loop is the last use of the object that owns these.
  for (Ref Each : Inner->Names["outer"]->Cells)
    collect(), Sum += Each->v;
  REQUIRE(Sum == 6);
}

NOINLINE static sp_ref popOne(seedpoint::vector<Ref> &Stack) {
  Stack.push_back(cell(1));
  sp_ref Weak = sp_weak_new(Stack.back());
  Stack.pop_back();
  return Weak;
}

int main() {
  checkSequence(seedpoint::vector<Ref>());
  checkSequence(seedpoint::deque<Ref>());
  checkSequence(seedpoint::list<Ref>());
  checkKeys();
  checkMembers();
  seedpoint::vector<Ref> Stack;
  sp_ref Popped = popOne(Stack);
  collect();
  return CHECK(Alive == 0 && !sp_weak_get(Popped));
}
