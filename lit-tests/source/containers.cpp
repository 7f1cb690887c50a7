// C++ types that hide a reference are refused, and ours are not.
// RUN: seedpoint c++ -Wno-deprecated-declarations %verify %s
#include "case.h"
#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <seedpoint/gc.hpp>

using seedpoint::Ptr;

struct Base {};
struct Node : Base {
  Base *Parent;                  // expected-error {{keeps a plain pointer}}
  std::vector<Ptr<Node>> Lost;   // expected-error {{this container's storage}}
  seedpoint::vector<Node *> Raw; // expected-error {{keeps a plain pointer}}
  seedpoint::vector<Ptr<Node>> Children;
  const char *Name;
};
static Node *Current; // expected-error {{keeps a plain pointer}}

struct Visitor {
  Node &Visited;
  seedpoint::list<Ref> Cells;
};
void take(const std::vector<Ref> &);

void refused(Ref P) {
  take({P, P}); // expected-error {{this container's}}
  std::vector<seedpoint::list<Ref>>
      Outer; // expected-error {{this container's}}
  seedpoint::list<std::vector<Ref>>
      Inner;                            // expected-error {{this container's}}
  std::optional<std::deque<Ref>> Maybe; // expected-error {{this container's}}
  std::unique_ptr<Visitor> Owned;       // expected-error {{this container's}}
  seedpoint::set<Ref> Ordered;          // expected-error {{by addresses}}
  seedpoint::unordered_map<Ref, int> Keys; // expected-error {{by addresses}}
  seedpoint::vector<Ref> Fine;
  std::stable_sort(Fine.begin(), Fine.end()); // expected-error {{buffer}}
}

template <class T> struct Small {
  alignas(T) char Bytes[sizeof(T)];
  T *get() { return (T *)Bytes; } // expected-error {{not scan plain bytes}}
};
template <class T> struct Typed {
  union {
    T Items[1];
  };
  void put(T Item) { new (Items) T(Item); }
};
struct Plain {
  void *Any;
};

void placed(Ref P, void *Arena, Small<Ref> &One, Typed<Ref> &Two) {
  new (One.get()) Ref(P);
  Two.put(P);
  new (Arena) Ptr<Cell>(P);       // expected-error {{not scan plain bytes}}
  SP_NEW(Plain)->Any = (void *)P; // expected-error {{a plain pointer in a}}
}

struct Counter {
  long Count;
  std::function<long()> reader() {
    return [this] { return Count; }; // expected-error {{lambda keeps a plain}}
  }
  static void each(const std::function<void()> &Visit);
  void count() {
    each([this] { Count++; });
    std::function<void()> Local = [&] { Count++; };
    Local = [this] { Count--; };
  }
};

void legal() {
  seedpoint::make<Counter>();
  Node *Local = seedpoint::make<Node>().get();
  std::vector<seedpoint::Handle<Node>> Handles;
  seedpoint::map<Ptr<Node>, seedpoint::vector<Ref>> Table;
  auto First = Table.begin();
}
