// A function that keeps a `void *` may not be given an object's address.
// RUN: seedpoint cc %verify %s
#include "case.h"

struct Vector {
  void *SP_GC *items;
  int count;
};
static void *current;

static void push(struct Vector SP_GC *vector, void *item) {
  vector->items[vector->count++] = item;
}
static void append(struct Vector SP_GC *vector, void *item) {
  push(vector, item);
}
static void set_current(void *item) { current = item; }
Ref get_current(void) { return (Ref)current; }

static void with_current(void *item, void (*work)(void)) {
  current = item;
  work();
}
static void describe(void **place, void *item) { *place = item; }

void use(struct Vector SP_GC *vector, Ref object, void (*work)(void)) {
  push(vector, (void *)object);   // expected-error {{'push' keeps this}}
  append(vector, sp_raw(object)); // expected-error {{'append' keeps this}}
  set_current((void *)object);    // expected-error {{'set_current' keeps}}
  push(vector, sp_handle_new(object));
  with_current((void *)object, work);
  void *local;
  describe(&local, sp_raw(object));
}
