// Pointers into objects, or just past them, are all that keep those objects
// alive. They follow them from fields, globals, handles and weak references.
// RUN: env LEVELS="-O0 -O2" %run_case %t ok cc %s
#include "case.h"

struct Slice {
  long SP_GC *data;
  long length;
};
typedef struct Slice SP_GC *Slice;

NOINLINE static long SP_GC *squares(long count) {
  long SP_GC *array = SP_NEW_ARRAY(long, count);
  for (long i = count > 100 ? count - 100 : 0; i < count; i++)
    array[i] = i * i;
  return array;
}

static void collect(void) {
  sp_collect(SP_MINOR);
  busy(20);
  sp_collect(SP_FULL);
}

static int in_old_and_young_fields(void) {
  Slice old = SP_NEW(struct Slice);
  sp_collect(SP_FULL);
  Slice young = SP_NEW(struct Slice);
  long SP_GC *first = squares(100) + 3, *second = squares(100) + 98;
  old->data = first, young->data = second;
  collect();
  return old->data[1] == 16 && young->data[1] == 99 * 99;
}

// The arrays are neighbours, and the first is empty. The last two fill a block
// to its end, and a run of blocks.
static int past_the_end(void) {
  static const long lengths[] = {0, 1, 2, 3, 4, 4090, 8190};
  Slice slices = SP_NEW_ARRAY(struct Slice, 7);
  for (int i = 0; i < 7; i++) {
    long SP_GC *end = squares(lengths[i]) + lengths[i];
    slices[i].data = end;
  }
  collect();
  int right = 1;
  for (int i = 0; i < 7; i++) {
    long last = lengths[i] - 1;
    right &= (long)sp_length(slices[i].data) == lengths[i];
    right &= last < 0 || slices[i].data[-1] == last * last;
  }
  return right;
}

static struct {
  char SP_GC *cursor, *end;
} input;

static int in_globals(void) {
  input.cursor = SP_NEW_ARRAY(char, 16);
  input.end = input.cursor + 16;
  memcpy(sp_raw(input.cursor), "1234567812345678", 16);
  long sum = 0;
  while (input.cursor != input.end) {
    sum += *input.cursor++ - '0';
    sp_collect(sum % 2 ? SP_MINOR : SP_FULL);
  }
  collect();
  return sum == 72 && input.end[-16] == '1';
}

static int in_handles_and_weak_slots(void) {
  sp_handle handle = sp_handle_new(squares(10) + 10);
  long SP_GC **slot = malloc(sizeof *slot);
  *slot = squares(10) + 5;
  sp_root_add(slot, 1);
  sp_ref weak = sp_weak_new(*slot + 1), lost = sp_weak_new(squares(10) + 1);
  sp_ref value = squares(10) + 7;
  sp_ref pair = sp_ephemeron_new(*slot - 1, value);
  value = 0;
  collect();
  int right = ((long SP_GC *)sp_handle_get(handle))[-1] == 81 && **slot == 25 &&
              sp_weak_get(weak) == *slot + 1 && !sp_weak_get(lost) &&
              sp_ephemeron_key(pair) == *slot - 1 &&
              *(long SP_GC *)sp_ephemeron_value(pair) == 49;
  sp_root_remove(slot);
  free(slot);
  return right;
}

// The word before the target has the very bits of a header.
static int after_a_false_header(void) {
  Slice slice = SP_NEW(struct Slice);
  long SP_GC *array = squares(4);
  array[1] = (long)SP_TYPE(struct Cell);
  slice->data = array + 2;
  collect();
  return slice->data[-1] == (long)SP_TYPE(struct Cell) && slice->data[1] == 9;
}

int main(void) {
  return CHECK(in_old_and_young_fields() && past_the_end() && in_globals() &&
               in_handles_and_weak_slots() && after_a_false_header());
}
