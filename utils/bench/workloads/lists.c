// Immutable lists, built by recursion that is 50,000 frames deep, so most
// collections find a deep stack. The size counts rounds. Up to 100,000 cells
// are live.
#include "workload.h"

typedef struct Cell SP_GC *List;
struct Cell {
  long head;
  List tail;
};

static List cons(long head, List tail) {
  List cell = SP_NEW(struct Cell);
  cell->head = head, cell->tail = tail;
  return cell;
}

// Each function from here on consumes the lists that it is given.
static List rest(List list) {
  List tail = list->tail;
  RELEASE(list);
  return tail;
}

static List randoms(long count, long x) {
  return count ? cons(x, randoms(count - 1, next_random(x))) : 0;
}

static List scramble(List list) {
  if (!list)
    return 0;
  long head = next_random(list->head);
  return cons(head, scramble(rest(list)));
}

// Allocates on the way down as well as on the way back.
static List zip_with_reversed(List list, List seen, List *reversed) {
  if (!list) {
    *reversed = seen;
    return 0;
  }
  long head = list->head;
  List tail = rest(list);
  tail = zip_with_reversed(tail, cons(head, seen), reversed);
  long other = (*reversed)->head;
  *reversed = rest(*reversed);
  return cons((head + 3 * other) & 0x7fffffff, tail);
}

static List append(List front, List back) {
  if (!front)
    return back;
  long head = front->head;
  return cons(head, append(rest(front), back));
}

static long fold(List list) {
  long sum = 0;
  for (; list; list = rest(list))
    sum = add_to_checksum(sum * 3, list->head);
  return sum;
}

int main(int argc, char **argv) {
  long sum = 0;
  for (long round = size_argument(argc, argv, 150); round; round--) {
    List reversed = 0;
    List list = scramble(randoms(50000, round));
    list = zip_with_reversed(list, 0, &reversed);
    list = append(list, randoms(100, sum & 0xffff));
    sum = add_to_checksum(sum, fold(list));
  }
  printf("%ld\n", sum);
}
