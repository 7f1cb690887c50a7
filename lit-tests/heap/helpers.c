// The threads that help a large compaction change nothing that a program can
// see. No signal reaches one, and a child of fork gets its own.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: env SEEDPOINT_GC_THREADS=1 %t > %t.alone
// RUN: env SEEDPOINT_GC_THREADS=4 %t > %t.helped
// RUN: diff %t.alone %t.helped
// RUN: FileCheck %s < %t.helped
// CHECK: ok
#define _GNU_SOURCE
#include "case.h"

#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Count = 200000 };

typedef struct Node SP_GC *Vertex;
struct Node {
  Vertex left, right;
  long id, padding[21];
};

static Vertex root;
static volatile sig_atomic_t signalled_elsewhere;

SP_NATIVE static void tick(int number) {
  (void)number;
  signalled_elsewhere |= gettid() != getpid();
}

// With one root, a helper has only the work that another thread hands it.
static Vertex tree(long id) {
  if (id > Count)
    return 0;
  Vertex left = tree(2 * id), right = tree(2 * id + 1);
  Vertex made = SP_NEW(struct Node);
  made->left = left, made->right = right, made->id = id;
  return made;
}

static int is_whole(Vertex node, long id) {
  return id > Count ? !node
                    : node->id == id && is_whole(node->left, 2 * id) &&
                          is_whole(node->right, 2 * id + 1);
}

static int survives_compaction(void) {
  sp_stats before, after;
  sp_stats_get(&before);
  sp_collect(SP_FULL);
  sp_stats_get(&after);
  return after.objects_moved - before.objects_moved == Count &&
         is_whole(root, 1);
}

int main(void) {
  root = tree(1);
  struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART};
  struct itimerval often = {{0, 500}, {0, 500}};
  if (sigaction(SIGALRM, &action, 0) || setitimer(ITIMER_REAL, &often, 0))
    return 2;
  int intact = survives_compaction(), status = 1;
  pid_t child = fork();
  if (!child)
    _exit(!survives_compaction());
  intact &= survives_compaction() && waitpid(child, &status, 0) == child;

  // What follows shows that the collector goes on to make the same choices.
  for (int i = 0; i < 2; i++)
    root = tree(1);
  sp_stats stats;
  sp_stats_get(&stats);
  printf("%lu %lu %lu\n", stats.minor_collections, stats.full_collections,
         stats.objects_moved);
  return CHECK(intact && !status && !signalled_elsewhere);
}
