// Shortest paths in a random graph, by a pairing heap.
#include "subject.h"

enum { Towns = 40, Roads = 140 };

typedef struct Town SP_GC *Place;
typedef struct Road SP_GC *Way;
typedef struct Heap SP_GC *Queue;
struct Town {
  Way roads;
  Place before;
  long name, distance;
};
struct Road {
  Way next;
  Place to;
  long length;
};
struct Heap {
  Queue child, sibling;
  Place town;
  long key;
};

static Queue meld(Queue a, Queue b) {
  if (!a || !b)
    return a ? a : b;
  if (b->key < a->key)
    return meld(b, a);
  b->sibling = a->child;
  a->child = b;
  return a;
}

static Queue pair_up(Queue first) {
  if (!first || !first->sibling)
    return first;
  Queue second = first->sibling, rest = second->sibling;
  first->sibling = second->sibling = 0;
  return meld(meld(first, second), pair_up(rest));
}

static Queue offer(Queue queue, Place town, long distance) {
  Queue added = SP_NEW(struct Heap);
  added->town = town;
  added->key = town->distance = distance;
  return meld(queue, added);
}

static void explore(Place start) {
  for (Queue queue = offer(0, start, 1); queue;) {
    Place here = queue->town;
    long distance = queue->key;
    queue = pair_up(queue->child);
    for (Way road = distance == here->distance ? here->roads : 0; road;
         road = road->next)
      if (!road->to->distance || distance + road->length < road->to->distance) {
        queue = offer(queue, road->to, distance + road->length);
        road->to->before = here;
      }
  }
}

int main(void) {
  Place SP_GC *towns = SP_NEW_ARRAY(Place, Towns);
  for (int i = 0; i < Towns; i++) {
    towns[i] = SP_NEW(struct Town);
    towns[i]->name = i;
  }
  unsigned state = 2;
  for (int i = 0; i < Roads; i++) {
    Place from = towns[below(&state, Towns)];
    Way road = SP_NEW(struct Road);
    road->next = from->roads;
    road->to = towns[below(&state, Towns)];
    road->length = 1 + below(&state, 30);
    from->roads = road;
  }
  explore(towns[0]);
  for (int i = 0; i < Towns; i++) {
    unsigned long route = towns[i]->distance;
    for (Place step = towns[i]; step; step = step->before)
      route = mix(route, step->name);
    printf("%lu\n", route);
  }
}
