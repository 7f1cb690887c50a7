// C++ objects in the heap, whose constructors and methods collect.
// RUN: env LEVELS="-O0 -O2" %run_case %t ok c++ %s
// RUN: %if llvm-22 %{ env LEVELS=-O2 %run_case %t ok c++ -flto -fvisibility=hidden -fsanitize=cfi %s %}
#include "case.h"
#include <seedpoint/objects.hpp>
#include <string>

using seedpoint::make;
using seedpoint::Ptr;

#define REQUIRE(ok) ((ok) || (printf("line %d\n", __LINE__), exit(1), 0))

static void collect() {
  sp_collect(SP_FULL);
  sp_run_finalizers();
}

struct Expr {
  Ptr<Expr> Parent;
  virtual long value() const = 0;
};
struct Number : Expr {
  Ref Box;
  explicit Number(long Value) : Box(cell(Value)) { collect(); }
  long value() const override { return collect(), Box->v; }
};
struct Sum : Expr {
  Ptr<Expr> Left, Right;
  Sum(Ptr<Expr> Left, long Added) : Left(Left), Right(make<Number>(Added)) {
    Left->Parent = Right->Parent = this;
  }
  long value() const override { return Left->value() + Right->value(); }
  long scaled(Ref By) const { return value() * By->v; }
};

NOINLINE static long &valueIn(Ptr<Cell> Holder) { return Holder->v; }

struct View {
  const long *Data;
  long Length, Stride;
};
NOINLINE static View viewOf(Ptr<Cell> Holder) { return {&Holder->v, 1, 1}; }
NOINLINE static void find(Ptr<Cell> Holder, long *&Found) {
  Found = &Holder->v;
}

static void methods() {
  Ptr<Sum> Tree = make<Sum>(make<Sum>(make<Number>(1), 2), 3);
  auto Before = (uintptr_t)(Sum SP_GC *)Tree;
  collect();
  REQUIRE((uintptr_t)(Sum SP_GC *)Tree != Before);
  REQUIRE(Tree->scaled(cell(7)) == 42 && Tree->Left->Parent == Tree);
  Tree->Right = make<Number>(10);
  REQUIRE(seedpoint::Handle<Sum>(Tree)->value() == 13);

  // Only these plain references are left.
  const Expr &Left = *make<Number>(5);
  long &Field = valueIn(make<Cell>(nullptr, 6));
  View InMemory = viewOf(cell(7));
  long *Found;
  find(cell(8), Found);
  collect();
  REQUIRE(Left.value() == 5 && Field == 6 && *InMemory.Data + *Found == 15);
}

struct Source {
  char Text[8] = "hello";
  long Slots[2] = {1, 42};
  NOINLINE std::string_view view() const { return Text; }
};
struct Token {
  Ptr<Source> Owners[3];
  std::string_view Built, Assigned;
  long *Slot = nullptr;
  NOINLINE Token(Ptr<Source> Owner, const std::string_view &Text)
      : Owners{Owner, make<Source>(), make<Source>()}, Built(Text) {}
};

NOINLINE static Ptr<Token> makeToken() {
  auto First = make<Source>();
  auto Made = make<Token>(First, First->view());
  Made->Assigned = Made->Owners[1]->view();
  Made->Slot = &Made->Owners[2]->Slots[1];
  return Made;
}

// Objects that could move stay, once plain fields point into them.
static void storedAddresses() {
  Ptr<Token> Held = makeToken();
  collect();
  REQUIRE(Held->Built == "hello" && Held->Assigned == "hello");
  REQUIRE(*Held->Slot == 42);
}

struct Root {
  Ref Id = cell(1);
  virtual long sum() const { return Id->v; }
};
struct West : virtual Root {
  Ref Own = cell(20);
};
struct East : virtual Root {
  Ref Other = cell(300);
};
struct Diamond : West, East {
  long sum() const override { return collect(), Id->v + Own->v + Other->v; }
};
struct Bases {
  Ptr<East> Second;
  Ptr<Root> Shared;
};

static void inheritance() {
  auto Held = make<Bases>(make<Diamond>(), make<Diamond>());
  collect();
  REQUIRE(Held->Second->sum() == 321 && Held->Shared->sum() == 321);
  Ptr<Diamond> Whole = dynamic_cast<Diamond *>(Held->Shared.get());
  REQUIRE(Whole && Whole == Held->Shared && Whole != Held->Second);
  REQUIRE(!Ptr<Root>(Ptr<Diamond>()));
}

static int Alive;
struct Named {
  // A short string points into itself, and a long one owns memory.
  std::string Name;
  Ptr<Named> Other;
  explicit Named(const std::string &Name) : Name(Name) {
    if (Name.empty())
      throw 1;
    ++Alive;
  }
  ~Named() { --Alive, Name.assign(Name.size(), '?'); }
};
struct Scanner {
  char Text[8] = "abc", *Cursor = Text + 1;
};

NOINLINE const char *nameOf(Ptr<Named> Owner, int From) {
  return Owner->Name.c_str() + From;
}

NOINLINE static void useNames() {
  auto Short = make<Named>("short");
  Short->Other = make<Named>(std::string(40, 'x'));
  Short->Other->Other = Short;
  auto Scan = make<Scanner>();
  const char *Owned = make<Named>(std::string(40, 'y'))->Name.c_str();
  const char *Got = nameOf(make<Named>(std::string(40, 'z')), Alive > 0);
  collect();
  REQUIRE(Owned[39] == 'y' && Got[38] == 'z' && *Scan->Cursor == 'b');
  REQUIRE(Short->Other->Other->Name == "short" && Alive >= 2);
  try {
    make<Named>("");
  } catch (int Thrown) {
    REQUIRE(Thrown == 1);
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only an empty name throws.
int main() {
  methods();
  storedAddresses();
  inheritance();
  useNames();
  collect();
  return CHECK(Alive == 0);
}
