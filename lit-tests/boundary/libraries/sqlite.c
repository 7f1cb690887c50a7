// Threads share an SQLite database. Their functions, row callbacks and busy
// handlers all allocate, and text is bound straight from the heap.
//
// RUN: env CROSS= SETTINGS='SEED=1 RATE=0.5 PROTECT=1 VERIFY=1' %try -lsqlite3
#include "case.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <unistd.h>

enum { Threads = 4, Rows = 20 };

static atomic_int waits, failures;

static void expect(int status, int wanted) { failures += status != wanted; }

static int on_busy(void *unused, int tries) {
  (void)unused;
  waits += (int)cell(1)->v;
  usleep(100 * (unsigned)cell(tries % 8)->v);
  return 1;
}

static void triangle(sqlite3_context *call, int count, sqlite3_value **values) {
  sqlite3_result_int64(call, busy(sqlite3_value_int(values[count - 1])));
}

static int on_row(void *list, int count, char **values, char **names) {
  (void)names;
  Ref row = cell(atol(values[count - 1]));
  row->next = *(Ref *)list;
  *(Ref *)list = row;
  return 0;
}

static sqlite3 *connect(void) {
  sqlite3 *db;
  expect(sqlite3_open("test.db", &db), SQLITE_OK);
  sqlite3_busy_handler(db, on_busy, 0);
  sqlite3_create_function(db, "triangle", 1, SQLITE_UTF8, 0, triangle, 0, 0);
  expect(sqlite3_exec(db, "pragma synchronous = off", 0, 0, 0), SQLITE_OK);
  return db;
}

static void *insert(void *unused) {
  sqlite3 *db = connect();
  sqlite3_stmt *statement;
  expect(sqlite3_prepare_v2(db, "insert into t values (triangle(?))", -1,
                            &statement, 0),
         SQLITE_OK);
  for (int i = 0; i < Rows; i++) {
    char SP_GC *text = SP_NEW_ARRAY(char, 16);
    snprintf(sp_raw(text), 16, "%d", i);
    sqlite3_bind_text(statement, 1, sp_raw(text), -1, SQLITE_TRANSIENT);
    expect(sqlite3_step(statement), SQLITE_DONE);
    sqlite3_reset(statement);
  }
  sqlite3_finalize(statement);
  sqlite3_close(db);
  return unused;
}

int main(void) {
  unlink("test.db");
  sqlite3 *db = connect();
  expect(sqlite3_exec(db, "create table t (n); begin immediate", 0, 0, 0),
         SQLITE_OK);
  pthread_t threads[Threads];
  for (int i = 0; i < Threads; i++)
    pthread_create(&threads[i], 0, insert, 0);
  while (waits < Threads)
    sp_collect(SP_MINOR);
  expect(sqlite3_exec(db, "commit", 0, 0, 0), SQLITE_OK);
  for (int i = 0; i < Threads; i++)
    pthread_join(threads[i], 0);

  Ref rows = 0;
  expect(sqlite3_exec(db, "select n from t", on_row, (void *)&rows, 0),
         SQLITE_OK);
  sqlite3_close(db);
  long sum = 0;
  for (; rows; rows = rows->next)
    sum += rows->v;
  return CHECK(!failures &&
               sum == Threads * Rows * (Rows - 1) * (Rows - 2) / 6);
}
