// Two threads each run a libuv loop. Timers, the work of libuv's own thread pool
// and its completions all allocate, while the loops wait in epoll.
//
// RUN: env CROSS= SETTINGS='SEED=1 RATE=0.5 PROTECT=1 VERIFY=1' %try -luv
#include "case.h"

#include <uv.h>

enum { Jobs = 24 };

struct Job {
  uv_work_t request;
  sp_handle input;
};

static _Thread_local Ref finished;
static _Thread_local int started;

static void work(uv_work_t *request) {
  Ref input = sp_handle_get(((struct Job *)request)->input);
  Ref output = cell(busy(input->v));
  sp_collect(SP_MINOR);
  input->next = output;
}

static void after_work(uv_work_t *request, int status) {
  struct Job *job = (struct Job *)request;
  Ref output = ((Ref)sp_handle_get(job->input))->next;
  output->v += status;
  output->next = finished;
  finished = output;
  sp_handle_free(job->input);
  free(job);
}

static void on_timer(uv_timer_t *timer) {
  for (int i = 0; i < 4; i++) {
    struct Job *job = malloc(sizeof *job);
    job->input = sp_handle_new(cell(started++));
    uv_queue_work(timer->loop, &job->request, work, after_work);
  }
  if (started == Jobs)
    uv_close((uv_handle_t *)timer, 0);
}

static void run_loop(void *sum) {
  uv_loop_t loop;
  uv_timer_t timer;
  uv_loop_init(&loop);
  uv_timer_init(&loop, &timer);
  uv_timer_start(&timer, on_timer, 0, 1);
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_loop_close(&loop);
  for (Ref output = finished; output; output = output->next)
    *(long *)sum += output->v;
}

int main(void) {
  long mine = 0, theirs = 0;
  uv_thread_t thread;
  uv_thread_create(&thread, run_loop, &theirs);
  run_loop(&mine);
  uv_thread_join(&thread);
  return CHECK(mine == Jobs * (Jobs - 1) * (Jobs - 2) / 6 && theirs == mine);
}
