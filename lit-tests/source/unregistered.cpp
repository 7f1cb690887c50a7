// References in memory that the collector does not scan draw a warning.
// RUN: seedpoint c++ -std=c++20 -Wno-deprecated-declarations %verify %s
#include "case.h"
#include <algorithm>
#include <array>
#include <coroutine>
#include <functional>
#include <map>
#include <thread>
#include <vector>

struct Box {
  Ref Held;
};
static Box *Shared;
void make() { Shared = static_cast<Box *>(malloc(sizeof(Box))); }

void hidden(Ref P) {
  Ref *Slots = static_cast<Ref *>(calloc(2, sizeof(Ref)));
  Slots[1] = P;     // expected-warning {{does not scan memory from malloc}}
  Shared->Held = P; // expected-warning {{memory from malloc}}
  *Shared = Box{P}; // expected-warning {{memory from malloc}}
  Slots[0] = nullptr;
  delete new Box{P};        // expected-warning {{memory from 'new'}}
  std::vector<Ref> List;    // expected-warning {{this container's storage}}
  std::map<int, Box> Table; // expected-warning {{this container's storage}}
  std::function<long()> F = [P] { return P->v; }; // expected-warning {{copy}}
  std::thread([](Ref) {}, P).join(); // expected-warning {{the copy that}}
}

void copied(Ref P) {
  Ref Pair[2] = {P, P};
  std::stable_sort(Pair, Pair + 2); // expected-warning {{temporary buffer}}
  std::sort(Pair, Pair + 2);
  throw Box{P}; // expected-warning {{an exception object}}
}

struct Task {
  struct promise_type {
    Task get_return_object();
    std::suspend_always initial_suspend(), final_suspend() noexcept;
    void return_void(), unhandled_exception();
  };
};
Task suspended(Ref P) { // expected-warning {{a suspended coroutine's frame}}
  co_return;
}

void legal(Ref P, Box *Local) {
  std::array<Ref, 2> OnStack = {P, P};
  std::vector<sp_handle> Handles;
  std::function<long()> Later = [&P] { return P->v; };
  Local->Held = P;
  P->next = P;
}

static Ref *Roots;
void registers() {
  Roots = static_cast<Ref *>(calloc(2, sizeof(Ref)));
  sp_root_add(Roots, 2);
}
void storesInRoots(Ref P) { Roots[0] = P; }

struct Rooted {
  Ref Held = nullptr;
  Rooted() { sp_root_add(&Held, 1); }
};
Rooted *selfRegistering() { return new Rooted; }

SP_NATIVE void native(Ref P) {
  std::vector<Ref> List = {P};
  Shared->Held = P;
}
