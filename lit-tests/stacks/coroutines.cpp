// A C++20 coroutine's frame is a root from its creation until it is destroyed.
//
// RUN: %try -std=c++20
// RUN: env LEVELS=-O2 CROSS= %try -std=c++20 -flto=thin
#include "Inputs/fiber.h"
#include <coroutine>
#include <thread>
#include <utility>

template <class T> struct Generator {
  struct promise_type {
    T value;
    Generator get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T yielded) {
      value = yielded;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle handle;
  ~Generator() { handle.destroy(); }
  T next() {
    collect_both();
    handle.resume();
    collect_both();
    return handle.promise().value;
  }
};

// Its parameter, its variable and its promise hold references.
static Generator<Ref> copies(Ref list) {
  for (Ref c = list; c; c = c->next)
    co_yield cell(c->v);
}

static void holdsReferences() {
  Ref list = cell(1), second = cell(2);
  list->next = second;
  Generator<Ref> generator = copies(list);
  Ref first = generator.next();
  second = generator.next();
  EXPECT(first->v == 1 && second->v == 2);
}

NOINLINE static void fill(Ref *pair, long a, long b) {
  pair[0] = cell(a);
  pair[1] = cell(b);
  sp_collect(SP_FULL);
}

[[gnu::always_inline]] inline long boxedSum(long a, long b) {
  Ref pair[2];
  fill(pair, a, b);
  busy(10);
  return pair[0]->v + pair[1]->v;
}

// It names no reference, but what is inlined into it does, and it collects.
static Generator<long> sums() {
  for (long n = 1;; n++)
    co_yield boxedSum(n, 10 * n);
}

static void resumerKeepsReferences() {
  Generator<long> generator = sums();
  Ref total = cell(0);
  for (int i = 0; i < 3; i++) {
    generator.handle.resume();
    total->v += generator.handle.promise().value;
  }
  EXPECT(total->v == 66);
}

// Its variables could share their memory, and one is plain bytes.
static Generator<long> scopes(sp_handle weak, long bits) {
  {
    Ref inner = cell(5);
    sp_handle_set(weak, sp_weak_new(inner));
    co_yield 0;
    co_yield inner->v;
  }
  {
    volatile long number = bits;
    co_yield 0;
    co_yield number == bits;
  }
  alignas(8) char bytes[8];
  *reinterpret_cast<Ref *>(bytes) = cell(6);
  co_yield 0;
  co_yield (*reinterpret_cast<Ref *>(bytes))->v;
}

SP_NATIVE static long addressOf(Ref object) { return (long)object; }

static void endsOfScopes() {
  sp_handle weak = sp_handle_new(nullptr);
  Ref moving = cell(0);
  {
    Generator<long> generator = scopes(weak, addressOf(moving));
    generator.next();
    EXPECT(generator.next() == 5 && sp_weak_get(sp_handle_get(weak)));
    generator.next();
    EXPECT(generator.next() == 1);
#ifdef __OPTIMIZE__
    EXPECT(!sp_weak_get(sp_handle_get(weak)));
#endif
    generator.next();
    EXPECT(generator.next() == 6);
  }
  {
    Generator<long> unfinished = scopes(weak, 0);
    unfinished.next();
  }
  collect_both();
  EXPECT(!sp_weak_get(sp_handle_get(weak)) && moving->v == 0);
}

// A task hands control straight to the one that awaits it.
struct Task {
  struct promise_type {
    Ref result = nullptr;
    std::coroutine_handle<> awaiting = std::noop_coroutine();
    Task get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    auto final_suspend() noexcept {
      struct Transfer : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle done) noexcept {
          return done.promise().awaiting;
        }
      };
      return Transfer{};
    }
    void return_value(Ref value) { result = value; }
    void unhandled_exception() { abort(); }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle handle;
  ~Task() { handle.destroy(); }
  bool await_ready() { return false; }
  Handle await_suspend(std::coroutine_handle<> awaiting) {
    handle.promise().awaiting = awaiting;
    return handle;
  }
  Ref await_resume() { return handle.promise().result; }
};

static std::coroutine_handle<> parked;

struct Park {
  Ref gift;
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> self) { parked = self; }
  Ref await_resume() { return gift; }
};

NOINLINE static Ref add(Ref a, Ref b) { return cell(a->v + b->v); }

// The first argument waits in the frame with no variable of its own.
static Task fibonacci(long n) {
  if (n < 2)
    co_return co_await Park{cell(n)};
  co_return add(co_await fibonacci(n - 1), co_await fibonacci(n - 2));
}

static Task constant(Ref value) { co_return value; }

static Task manyTransfers(long count) {
  Ref one = cell(1), total = cell(0);
  while (count--) {
    Ref got = co_await constant(one);
    total->v += got->v;
  }
  co_return total;
}

static void tasksOnManyThreads() {
  Task task = fibonacci(5);
  for (parked = task.handle; !task.handle.done(); collect_both())
    std::thread([] { parked.resume(); }).join();
  EXPECT(task.await_resume()->v == 5);

  // These would overflow the stack, if a transfer were no tail call.
  long count = getenv("SEEDPOINT_SEED") ? 10 : 300000;
  Task loop = manyTransfers(count);
  loop.handle.resume();
  EXPECT(loop.await_resume()->v == count);
}

// Its frame frees itself, and its return object holds a reference.
struct Detached {
  Ref made;
  struct promise_type {
    Detached get_return_object() { return {cell(8)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { abort(); }
    // A collection that read a frame after its end would crash.
    static void *operator new(size_t size) {
      return mmap(nullptr, size, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    static void operator delete(void *frame, size_t size) {
      munmap(frame, size);
      collect_both();
    }
  };
};

static Detached addLater(Ref total, bool waits) {
  Ref amount = waits ? co_await Park{cell(2)} : cell(1);
  total->v += amount->v;
}

static Generator<long> throws(Ref held) {
  co_yield 0;
  throw held->v;
}

static void otherEndings() {
  Ref total = cell(0);
  Detached atOnce = addLater(total, false), later = addLater(total, true);
  collect_both();
  parked.resume();
  collect_both();
  EXPECT(total->v == 3 && atOnce.made->v == 8 && later.made->v == 8);
  try {
    for (Generator<long> generator = throws(total);;)
      generator.next();
  } catch (long thrown) {
    collect_both();
    EXPECT(thrown == total->v);
  }
}

int main() {
  holdsReferences();
  resumerKeepsReferences();
  endsOfScopes();
  tasksOnManyThreads();
  otherEndings();
  return CHECK(1);
}
