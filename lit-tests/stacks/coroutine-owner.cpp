// An object that owns its coroutine is collected, although the frame refers to
// it. The frame is traced until it is destroyed, whatever becomes of its owner.
//
// RUN: env LEVELS=-O2 CROSS= %try -std=c++20
// RUN: %t/program pipelines
#include "Inputs/fiber.h"
#include "Inputs/task.h"
#include <seedpoint/gc.hpp>
using seedpoint::make, seedpoint::Ptr;

static long unwound;

struct Guard {
  Ref held;
  ~Guard() {
    collect_both();
    unwound += held->v;
  }
};

struct Actor {
  long steps = 0;
  Task task = run();

  Actor() { sp_frame_own(task.handle.address(), Ptr<Actor>(this)); }
  ~Actor() { task.handle.destroy(); }
  Task run() {
    for (Guard guard{cell(0)};; steps = ++guard.held->v)
      co_await std::suspend_always();
  }
};

NOINLINE static void abandon(long steps) {
  Ptr<Actor> actor = make<Actor>();
  for (long i = 0; i < steps; i++, collect_both())
    actor->task.handle.resume();
  EXPECT(actor->steps == steps && !sp_run_finalizers());
}

static Task holds(Ref held) {
  Guard guard{held};
  co_await std::suspend_always();
}

// With no owner, each marking frees only the last stage of each pipeline.
struct Stage {
  static inline long undestroyed;
  Task task;

  explicit Stage(Ptr<Stage> source) : task(pull(source)) { undestroyed++; }
  ~Stage() {
    task.handle.destroy();
    undestroyed--;
  }
  static Task pull(Ptr<Stage> source) {
    for (;; sp_keep_alive(source))
      co_await std::suspend_always();
  }
};

static void dropPipelines() {
  for (long i = 0; i < 30000; i++) {
    Ptr<Stage> last;
    for (int depth = 0; depth < 10; depth++)
      last = make<Stage>(last);
  }
  EXPECT(Stage::undestroyed < 100000);
}

int main(int count, char **) {
  if (count > 1)
    return dropPipelines(), 0;
  abandon(3);
  collect_both();
  EXPECT(sp_run_finalizers() == 1 && unwound == 3);

  Task outlives = holds(cell(10));
  sp_frame_own(outlives.handle.address(), cell(0));
  collect_both();
  busy(100);
  collect_both();
  outlives.handle.destroy();
  return CHECK(unwound == 13);
}
