// Every kind of lock and wait replays, and keeps its meaning.
// RUN: %cc %s -o %t && replays %t
//
// The program is right without interleaving too.
// RUN: %t | grep -x ok
//
// Binding at start-up, a fixed address and a static runtime change nothing.
// RUN: %cc %s -no-pie -fno-pic -Wl,-z,now %build/lib/libseedpoint.a -o %t.2
// RUN: env SEEDS=4 replays %t.2
#define _GNU_SOURCE
#include "Inputs/trace.h"

#include <errno.h>
#include <semaphore.h>
#include <threads.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Ref list;
static int inside, readers, length;

static struct timespec in(long microseconds) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_nsec += microseconds * 1000;
  time.tv_sec += time.tv_nsec / 1000000000, time.tv_nsec %= 1000000000;
  return time;
}

static void alone(void *who) {
  EXPECT(!inside++ && !readers);
  note((long)who);
  inside--;
}

static void *mutexes(void *who) {
  static pthread_mutex_t nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                         checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  for (int i = 0; i < 12; i++) {
    Ref entry = cell((long)who);
    if (i % 2)
      pthread_mutex_lock(&lock);
    else
      while (pthread_mutex_trylock(&lock)) {
      }
    alone(who);
    entry->next = list, list = entry;
    pthread_mutex_unlock(&lock);
  }
  EXPECT(!pthread_mutex_lock(&nested) && !pthread_mutex_lock(&nested));
  EXPECT(!pthread_mutex_lock(&checked));
  EXPECT(pthread_mutex_lock(&checked) == EDEADLK);
  note((long)who);
  pthread_mutex_unlock(&checked);
  pthread_mutex_unlock(&nested), pthread_mutex_unlock(&nested);
  return 0;
}

// 'a' makes what the others take, through a queue of two.
static void *conditions(void *who) {
  int makes = (long)who == 'a';
  for (int i = 0; i < (makes ? 20 : 10); i++) {
    pthread_mutex_lock(&lock);
    struct timespec limit = in(20000000);
    while (length == (makes ? 2 : 0))
      EXPECT(!(i % 2 ? pthread_cond_wait(&changed, &lock)
                     : pthread_cond_timedwait(&changed, &lock, &limit)));
    length += makes ? 1 : -1;
    alone(who);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
  }
  return 0;
}

static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static void *rwlocks(void *who) {
  for (int i = 0; i < 5; i++) {
    pthread_rwlock_rdlock(&table);
    __atomic_fetch_add(&readers, 1, __ATOMIC_SEQ_CST);
    note((long)who);
    EXPECT(!inside);
    __atomic_fetch_sub(&readers, 1, __ATOMIC_SEQ_CST);
    pthread_rwlock_unlock(&table);
    pthread_rwlock_wrlock(&table);
    EXPECT(pthread_rwlock_rdlock(&table) == EDEADLK);
    alone(who);
    pthread_rwlock_unlock(&table);
  }
  return 0;
}

static sem_t permit;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static _Atomic int arrived, serial, calls;
static void initialise(void) { note('!'), calls++; }

static void *rounds(void *who) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialise);
  EXPECT(calls == 1);
  for (int round = 1; round <= 6; round++) {
    round % 2 ? sem_wait(&permit) : pthread_spin_lock(&spin);
    alone(who);
    round % 2 ? sem_post(&permit) : pthread_spin_unlock(&spin);
    arrived++;
    serial += pthread_barrier_wait(&barrier) != 0;
    EXPECT(arrived >= 3 * round);
  }
  return 0;
}

// The main thread holds all of these, and waits for this one.
static void *timeouts(void *first) {
  struct timespec limit = in(300);
  EXPECT(pthread_mutex_timedlock(&lock, &limit) == ETIMEDOUT);
  struct timespec now = in(0);
  EXPECT(now.tv_sec > limit.tv_sec || now.tv_nsec >= limit.tv_nsec);
  EXPECT(pthread_rwlock_timedrdlock(&table, &limit) == ETIMEDOUT);
  EXPECT(sem_timedwait(&permit, &limit) == -1 && errno == ETIMEDOUT);
  EXPECT(pthread_timedjoin_np(*(pthread_t *)first, 0, &limit) == ETIMEDOUT);
  pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&own);
  limit = in(300);
  EXPECT(pthread_cond_timedwait(&changed, &own, &limit) == ETIMEDOUT);
  EXPECT(pthread_mutex_trylock(&own) == EBUSY);
  limit.tv_nsec = -1;
  EXPECT(pthread_cond_timedwait(&changed, &own, &limit) == EINVAL);
  return 0;
}

static mtx_t baton;
static cnd_t passed;
static int c11(void *who) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, initialise);
  for (int i = 0; i < 4; i++) {
    note((long)who);
    mtx_lock(&baton);
    while (length % 2 != (long)who % 2)
      cnd_wait(&passed, &baton);
    length++;
    cnd_signal(&passed);
    mtx_unlock(&baton);
    thrd_yield();
  }
  return -(long)who;
}

int main(void) {
  sem_init(&permit, 0, 1), pthread_spin_init(&spin, 0);
  pthread_barrier_init(&barrier, 0, 3);
  together(mutexes), together(conditions), together(rwlocks), together(rounds);
  int entries = 0;
  for (Ref entry = list; entry; entry = entry->next)
    entries++;
  EXPECT(entries == 36 && !length && serial == 6);

  pthread_t self = pthread_self(), other;
  pthread_mutex_lock(&lock), pthread_rwlock_wrlock(&table), sem_wait(&permit);
  pthread_create(&other, 0, timeouts, &self);
  pthread_join(other, 0);

  thrd_t x, y;
  int result;
  mtx_init(&baton, mtx_plain), cnd_init(&passed);
  thrd_create(&x, c11, (void *)'x'), thrd_create(&y, c11, (void *)'y');
  EXPECT(thrd_join(x, &result) == thrd_success && result == -'x');
  EXPECT(thrd_join(y, 0) == thrd_success && length == 8 && calls == 2);
  return finish();
}
