// Threads do all of these at random, one inside another: foreign waits,
// callbacks, signals, jumps, cancellation, loading and forking. Each frame holds
// a reference throughout, and checks it afterwards.
//
// MIX_SEED and MIX_SECONDS choose another run. The seed fixes each thread's
// choices, though not how the threads interleave.
//
// RUN: env SETTINGS='SEED=1 RATE=0.05 PROTECT=1 VERIFY=1' %try
// RUN: env CROSS= LEVELS=-O1 SETTINGS='NURSERY=64k STATS=1' %try -fsanitize=thread
#include <pthread.h>
#include <setjmp.h>
#include <unistd.h>

typedef void (*Body)(int depth);
void call_under_lock(Body body, int depth);
void call_on_new_thread(Body body, int depth);
void call_protected(Body body, int depth);
_Noreturn void fail_protected(void);
void pause_then_write(char *byte, unsigned microseconds);

#if defined(FOREIGN)
static _Thread_local jmp_buf *recovery;

void call_under_lock(Body body, int depth) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  body(depth);
  pthread_mutex_unlock(&mutex);
}

struct Start {
  Body body;
  int depth;
};

static void *start(void *own) {
  ((struct Start *)own)->body(((struct Start *)own)->depth);
  return 0;
}

void call_on_new_thread(Body body, int depth) {
  pthread_t thread;
  struct Start own = {body, depth};
  if (pthread_create(&thread, 0, start, &own) == 0)
    pthread_join(thread, 0);
}

void call_protected(Body body, int depth) {
  jmp_buf here, *outer = recovery;
  recovery = &here;
  if (!setjmp(here))
    body(depth);
  recovery = outer;
  usleep(1);
}

void fail_protected(void) { longjmp(*recovery, 1); }

void pause_then_write(char *byte, unsigned microseconds) {
  usleep(microseconds);
  *byte = 42;
}
#elif defined(PLUGIN)
#include "case.h"

static Ref loaded;

__attribute__((constructor)) static void load(void) { loaded = cell(1); }

Ref plugin_make(long value) {
  static _Thread_local Ref last;
  last = cell(value);
  usleep(1);
  last->v += loaded->v - 1;
  return last;
}
#else
#include "case.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>

// ThreadSanitizer cannot follow a fork of several threads. Nor can an emulator.
#if __has_feature(thread_sanitizer) || defined(__aarch64__)
enum { Forks = 0, Steps = 1000 };
#else
enum { Forks = 1, Steps = 3000 };
#endif
// It also puts off a signal that is raised inside a handler, and stops watching
// a thread that is cancelled in a wait.
enum { Sanitized = __has_feature(thread_sanitizer) };
enum { Workers = 4, MaxDepth = 4 };

static uint64_t seed;
static atomic_ulong threads_seen, steps;
static atomic_int done;
static _Thread_local uint64_t state;
static _Thread_local Ref ticks;
static _Thread_local sigjmp_buf *escape;
static _Thread_local int raised_depth;

static unsigned draw(unsigned below) {
  if (!state)
    state = seed * 1000003 + ++threads_seen;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (unsigned)(state >> 33) % below;
}

static void require(int holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "wrong: %s, with MIX_SEED=%lu\n", what, seed);
  abort();
}

static void step(int depth);

// NOLINTBEGIN(bugprone-signal-handler): this is what is under test.
static void on_tick(int number) {
  if (ticks)
    ticks->next = cell(number);
}

static void on_raise(int number) {
  sigjmp_buf *to = escape;
  step(raised_depth);
  if (to)
    siglongjmp(*to, number);
}
// NOLINTEND(bugprone-signal-handler)

static void step_then_fail(int depth) {
  step(depth);
  fail_protected();
}

static void raise_signal(int depth, int jump) {
  sigjmp_buf here;
  raised_depth = depth;
  escape = jump ? &here : 0;
  if (!sigsetjmp(here, 1)) {
    raise(SIGUSR2);
    require(!jump, "the handler did not jump");
  }
}

static void note_cancellation(void *result) { *(Ref *)result = cell(42); }

static void *wait_for_cancellation(void *result) {
  pthread_cleanup_push(note_cancellation, result);
  for (;; Sanitized ? pthread_testcancel() : (void)pause())
    busy(5);
  pthread_cleanup_pop(0);
}

static void cancel_thread(int depth) {
  pthread_t SP_GC *thread = SP_NEW(pthread_t);
  Ref result = 0;
  if (pthread_create(sp_raw(thread), 0, wait_for_cancellation, (void *)&result))
    return;
  step(depth);
  pthread_cancel(*thread);
  pthread_join(*thread, 0);
  require(result && result->v == 42, "a cleanup's object was lost");
}

static void load_plugin(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  require(plugin != 0, "dlopen failed");
  Ref (*make)(long) = dlsym(plugin, "plugin_make");
  Ref made = make(42);
  dlclose(plugin);
  sp_collect(SP_MINOR);
  require(made->v == 42, "a plugin's object was lost");
}

static void fork_child(Ref held, long value) {
  pid_t child = fork();
  if (!child) {
    sp_collect(SP_MINOR);
    sp_collect(SP_FULL);
    _exit(busy(10) != 45 || held->next->v != value);
  }
  int status;
  require(waitpid(child, &status, 0) == child && !status, "a child failed");
}

static void step(int depth) {
  long value = draw(1000);
  Ref held = cell(0);
  unsigned choice = draw(depth < MaxDepth ? 14 : 6);
  if (choice == 0)
    sp_collect(draw(8) ? SP_MINOR : SP_FULL);
  held->next = cell(value);
  steps++;

  if (choice == 1) {
    char SP_GC *byte = SP_NEW(char);
    pause_then_write(sp_raw(byte), draw(200));
    require(*byte == 42, "a write was lost");
  } else if (choice < 6) {
    long n = draw(400);
    require(busy(n) == n * (n - 1) / 2, "a sum is wrong");
  } else if (choice == 6) {
    call_under_lock(step, MaxDepth);
  } else if (choice == 7) {
    call_on_new_thread(step, depth + 1);
  } else if (choice == 8) {
    call_protected(draw(2) ? step : step_then_fail, depth + 1);
  } else if (choice < 11) {
    if (!Sanitized)
      raise_signal(depth + 1, choice == 9);
  } else if (choice == 11) {
    cancel_thread(depth + 1);
  } else if (choice == 12) {
    load_plugin();
  } else if (Forks && draw(8) == 0) {
    fork_child(held, value);
  }
  require(held->next->v == value, "a frame's object was lost");
}

static void *work(void *unused) {
  ticks = cell(0);
  while (!done) {
    step(0);
    require(!ticks->next || ticks->next->v == SIGUSR1, "a tick was lost");
  }
  return unused;
}

static long setting(const char *name, long otherwise) {
  const char *value = getenv(name);
  return value ? atol(value) : otherwise;
}

int main(void) {
  seed = setting("MIX_SEED", 1);
  time_t end = time(0) + setting("MIX_SECONDS", 0);
  printf("MIX_SEED=%lu\n", seed);
  fflush(stdout);
  sigaction(SIGUSR1,
            &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART},
            0);
  sigaction(SIGUSR2,
            &(struct sigaction){.sa_handler = on_raise, .sa_flags = SA_NODEFER},
            0);
  pthread_t workers[Workers];
  for (int i = 0; i < Workers; i++)
    pthread_create(&workers[i], 0, work, 0);
  while (steps < Steps || time(0) < end) {
    pthread_kill(workers[draw(Workers)], SIGUSR1);
    usleep(200);
  }
  done = 1;
  for (int i = 0; i < Workers; i++)
    pthread_join(workers[i], 0);
  printf("%lu steps\n", steps);
  return CHECK(1);
}
#endif
