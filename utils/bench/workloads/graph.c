// An old graph whose edges keep changing. Each step points one edge of a random
// node at another node, and gives it a new label. Every 16th replaces the node.
// The size counts steps. 2^18 nodes are in the table.
#include "workload.h"

enum { Nodes = 1 << 18, Edges = 4 };

struct Label {
  long step, weight;
};
typedef struct Node SP_GC *Vertex;
struct Node {
  Vertex edges[Edges];
  struct Label SP_GC *labels[2];
  long id;
};

static Vertex node(long id) {
  Vertex made = SP_NEW(struct Node);
  made->id = id;
  return made;
}

int main(int argc, char **argv) {
  long steps = size_argument(argc, argv, 8000000), x = 1, sum = 0;
  Vertex SP_GC *nodes = SP_NEW_ARRAY(Vertex, Nodes);
  for (long i = 0; i < Nodes; i++)
    nodes[i] = node(i);
  for (long i = 0; i < steps; i++) {
    long at = (x = next_random(x)) >> 13, edge = x >> 9 & (Edges - 1);
    if (i % 16 == 0) {
      // Edges may still lead to the old node, but none leads on from it.
      for (int e = 0; e < Edges; e++)
        nodes[at]->edges[e] = 0;
      nodes[at] = node(i);
    }
    struct Label SP_GC *label = SP_NEW(struct Label);
    label->step = i, label->weight = x & 255;
    Vertex from = nodes[at], before = from->edges[edge];
    if (before)
      sum = add_to_checksum(sum, before->id);
    if (from->labels[edge & 1])
      sum = add_to_checksum(sum, from->labels[edge & 1]->weight);
    from->labels[edge & 1] = label;
    from->edges[edge] = nodes[(x = next_random(x)) >> 13];
  }
  printf("%ld\n", sum);
}
