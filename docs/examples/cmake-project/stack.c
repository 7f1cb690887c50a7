/* Pushes 1 to 100 and prints their sum. -DWITH_BUG leaves the stack unrooted
 * while a native function allocates. */
#include <seedpoint/gc.h>

#include <stdio.h>

typedef struct Cell SP_GC *Stack;
struct Cell {
  long Value;
  Stack Below;
};

SP_NATIVE static Stack push(Stack Below, long Value) {
#ifdef WITH_BUG
  Stack Top = SP_NEW(struct Cell);
#else
  sp_handle Kept = sp_handle_new(Below);
  Stack Top = SP_NEW(struct Cell);
  Below = sp_handle_get(Kept);
  sp_handle_free(Kept);
#endif
  Top->Value = Value;
  Top->Below = Below;
  sp_remember(Top);
  return Top;
}

int main(void) {
  Stack Numbers = 0;
  for (long I = 1; I <= 100; ++I)
    Numbers = push(Numbers, I);
  long Sum = 0;
  for (; Numbers; Numbers = Numbers->Below)
    Sum += Numbers->Value;
  printf("sum %ld\n", Sum);
  return 0;
}
