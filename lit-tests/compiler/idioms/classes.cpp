// Classes, templates, lambdas and exceptions that hold references.
// RUN: seedpoint c++ -std=c++20 -O0 -I %inputs %s -o %t0
// RUN: seedpoint c++ -std=c++20 -O2 -I %inputs %s -o %t2
// RUN: %stress %t0 2>&1 | FileCheck %s
// RUN: %stress %t2 2>&1 | FileCheck %s
// CHECK: exit: {{.*}} moved={{[1-9]}}
#include "idiom.h"

struct Visitor {
  virtual ~Visitor() = default;
  virtual Ref visit(Ref c) = 0;
};
struct Named {
  virtual long name() { return label->v; }
  int small = 1;
  Ref label = cell(5);
};
struct Summer final : Named, virtual Visitor {
  Ref total = cell(0);
  Ref visit(Ref c) override { return total = cell(total->v + c->v); }
  ~Summer() override { EXPECT(cell(0)->v + label->v == 5); }
};

NOINLINE static void inheritance() {
  Summer summer;
  Visitor *volatile visitor = &summer;
  Ref (Visitor::*volatile method)(Ref) = &Visitor::visit;
  visitor->visit(cell(2));
  (visitor->*method)(cell(3));
  Summer copy = summer;
  move_all();
  EXPECT(copy.total->v == 5 && dynamic_cast<Named *>(visitor)->name() == 5);
}

// Not trivial, so it is passed and returned by address.
class Owner {
  Ref held;

public:
  explicit Owner(long v = 1) : held(cell(v)) {}
  Owner(const Owner &other) : held(cell(other.held->v)) {}
  Owner(Owner &&other) noexcept : held(other.held) { other.held = nullptr; }
  ~Owner() {
    move_all();
    EXPECT(!held || held->v > 0);
  }
  long value() const { return held->v; }
};

NOINLINE static Owner doubled(const Owner &owner) {
  Owner result(owner.value() * 2);
  move_all();
  return result;
}
NOINLINE static long fail(const Owner &owner) { throw owner.value(); }

NOINLINE static void unwinding() {
  Owner several[3];
  Ref before = cell(4);
  try {
    try {
      fail(doubled(doubled(several[1])));
    } catch (...) {
      before = cell(before->v + 1);
      throw;
    }
  } catch (long thrown) {
    move_all();
    EXPECT(thrown == 4 && before->v == 5 && several[2].value() == 1);
  }
}

template <class T, int N> struct SmallStack {
  T items[N];
  int size = 0;
  void push(const T &item) { items[size++] = item; }
  T pop() { return items[--size]; }
};
template <class... Cells> NOINLINE long sumAll(Cells... cells) {
  return (0 + ... + cell(cells->v)->v);
}
template <class T> struct Box {
  T content;
  Box SP_GC *next;
};

NOINLINE static void templates() {
  SmallStack<Ref, 100> stack;
  for (long i = 0; i < 10; i++)
    stack.push(cell(i));
  Ref a = stack.pop(), b = stack.pop();
  EXPECT(sumAll(a, b, a, b, a, b, a, b, a) == 77);
  auto *box = SP_NEW(Box<Ref>);
  box->content = a;
  box->next = SP_NEW(Box<Ref>);
  move_all();
  EXPECT(box->content->v == 9 && !box->next->content);
}

NOINLINE static auto counter(Ref start) {
  return [start, step = cell(2)]() mutable {
    return start = cell(start->v + step->v);
  };
}

NOINLINE static void lambdas() {
  auto next = counter(cell(1));
  next();
  auto fork = next;
  auto length = [](auto &self, Ref c, int n) -> long {
    return n ? self(self, cell(c->v), n - 1) + c->v : 0;
  };
  EXPECT(length(length, next(), 3) == 15 && fork()->v == 5);
}

static Ref constructed = cell(11);
inline thread_local Ref perThread = cell(12);
template <class T> struct Cache {
  static inline Ref last;
};
NOINLINE static Ref once() {
  static Ref made = cell(13);
  return made;
}

NOINLINE static void statics() {
  Cache<int>::last = once();
  EXPECT(perThread->v == 12);
  move_all();
  EXPECT(constructed->v == 11 && perThread->v == 12 &&
         Cache<int>::last == once());
}

int main() {
  inheritance();
  unwinding();
  templates();
  lambdas();
  statics();
}
