// Arguments and results of every shape pass both ways across the boundary, while
// another thread collects and so sends each transition down its slow path.
//
// RUN: %try
#include "../Inputs/foreign.h"

#include <stdarg.h>

typedef double Vector __attribute__((vector_size(16)));
struct Pair {
  double x;
  long n;
};
struct Big {
  _Alignas(32) long words[40];
};
struct Calls {
  const long *count;
  double (*many)(int, long, float, char, long, double, long, long, long, short,
                 long, double);
  struct Pair (*pair)(struct Pair, Vector);
  struct Big (*big)(int, struct Big, long);
  long double (*extended)(long double, __int128);
  double (*variadic)(int, ...);
};
extern struct Calls inner;
extern const struct Calls outer;

// Each level changes what it was given, and passes it to the next.
#define LEVEL(WORK, NEXT)                                                      \
  static double many(int a, long b, float c, char d, long e, double f, long g, \
                     long h, long i, short j, long k, double l) {              \
    WORK;                                                                      \
    return NEXT(many(a, b, c, d, e, f, g, h, i, j, k, l),                      \
                a + b + c + d + e + f + g + h + i + j + k + l) +               \
           1;                                                                  \
  }                                                                            \
  static struct Pair pair(struct Pair p, Vector v) {                           \
    WORK;                                                                      \
    p.x += v[1], p.n++;                                                        \
    return NEXT(pair(p, v), p);                                                \
  }                                                                            \
  static struct Big big(int a, struct Big b, long c) {                         \
    WORK;                                                                      \
    b.words[0] += a, b.words[39] += c;                                         \
    return NEXT(big(a, b, c), b);                                              \
  }                                                                            \
  static long double extended(long double x, __int128 n) {                     \
    WORK;                                                                      \
    return NEXT(extended(x, n), x + (long)(n >> 64)) * 2;                      \
  }                                                                            \
  static double variadic(int count, ...) {                                     \
    WORK;                                                                      \
    va_list list;                                                              \
    va_start(list, count);                                                     \
    double sum = 0;                                                            \
    for (int i = 0; i < count; i++)                                            \
      sum += i % 2 ? va_arg(list, double) : va_arg(list, int);                 \
    va_end(list);                                                              \
    return NEXT(variadic(2, 1, sum), sum);                                     \
  }

#ifdef FOREIGN
#define CALL_BACK(call, last)                                                  \
  ({                                                                           \
    __auto_type result = inner.call;                                           \
    await_collections(inner.count);                                            \
    result;                                                                    \
  })
LEVEL(await_collections(inner.count), CALL_BACK)
struct Calls inner;
const struct Calls outer = {0, many, pair, big, extended, variadic};
#else
#include "../Inputs/collector.h"

#define END(call, last) (last)
LEVEL(busy(3), END)

int main(void) {
  inner = (struct Calls){&collections, many, pair, big, extended, variadic};
  Ref kept = cell(7);
  start_collector();
  struct Pair p = outer.pair((struct Pair){1.5, 2}, (Vector){0, 4});
  struct Big b = outer.big(1, (struct Big){{[0] = 5, [20] = 6, [39] = 7}}, 2);
  int right = outer.many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) == 80 &&
              p.x == 9.5 && p.n == 4 && b.words[0] == 7 && b.words[20] == 6 &&
              b.words[39] == 11 &&
              outer.extended(0.5L, (__int128)3 << 64) == 14 &&
              outer.variadic(20, 1, 1., 1, 1., 1, 1., 1, 1., 1, 1., 1, 1., 1,
                             1., 1, 1., 1, 1., 2, 3.) == 24;
  stop_collector();
  return CHECK(right && kept->v == 7);
}
#endif
