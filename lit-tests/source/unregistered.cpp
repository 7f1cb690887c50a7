// References in memory that the collector does not scan are refused.
// RUN: seedpoint c++ -std=c++20 -Wno-deprecated-declarations %verify %s
#include "case.h"
#include <algorithm>
#include <array>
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
  Slots[1] = P;     // expected-error {{does not scan memory from malloc}}
  Shared->Held = P; // expected-error {{memory from malloc}}
  *Shared = Box{P}; // expected-error {{memory from malloc}}
  Slots[0] = nullptr;
  delete new Box{P};        // expected-error {{memory from 'new'}}
  std::vector<Ref> List;    // expected-error {{this container's storage}}
  std::map<int, Box> Table; // expected-error {{this container's storage}}
  std::function<long()> F = [P] { return P->v; }; // expected-error {{copy}}
  std::thread([](Ref) {}, P).join(); // expected-error {{the copy that}}
}

void copied(Ref P) {
  Ref Pair[2] = {P, P};
  std::stable_sort(Pair, Pair + 2); // expected-error {{temporary buffer}}
  std::sort(Pair, Pair + 2);
  throw Box{P}; // expected-error {{an exception object}}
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
