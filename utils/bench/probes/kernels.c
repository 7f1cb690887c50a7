// Code that does not allocate, for the cost of polls and barriers. This file
// is built with and without the plugin, and runs on the same heap either way.
#include "kernels.h"

#define KERNEL __attribute__((noinline)) static

KERNEL long array_sum(long round) {
  long SP_GC *a = numbers;
  long sum = 0;
  for (long i = 0, n = length; i < n; i++)
    sum += a[i] ^ round;
  return sum;
}

KERNEL long sieve(long round) {
  long SP_GC *a = numbers;
  long n = length, primes = 0;
  for (long i = 2; i < n; i++) {
    if (a[i] == -round)
      continue;
    primes++;
    for (long j = i + i; j < n; j += i)
      a[j] = -round;
  }
  return primes;
}

KERNEL long matrix_product(long round) {
  long n = side;
  double SP_GC *a = matrices, *b = a + n * n, *c = b + n * n;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  return (long)c[round % n];
}

KERNEL long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
KERNEL long fibonacci(long round) { return fib(20 + round % 2); }

KERNEL long weigh(Ref t, long depth) {
  return t ? t->key * depth + weigh(t->left, depth + 1) +
                 weigh(t->right, depth + 1)
           : 0;
}
KERNEL long tree_walk(long round) { return weigh(root, round); }

KERNEL long list_walk(long round) {
  long sum = 0;
  for (Ref n = nodes[0]; n; n = n->next)
    sum += n->key ^ round;
  return sum;
}

KERNEL long tree_search(long round) {
  long steps = 0;
  for (long i = 0, x = round; i < 1000; i++) {
    x = next_random(x);
    for (Ref t = root; t; t = x < t->key ? t->left : t->right)
      steps++;
  }
  return steps;
}

// The one kernel that stores references, and so runs the barrier.
KERNEL long shuffle(long round) {
  Ref SP_GC *a = nodes;
  for (long i = 0, n = length, x = round; i < n; i++) {
    x = next_random(x);
    Ref held = a[i];
    a[i] = a[x >> 19];
    a[x >> 19] = held;
  }
  return a[0]->key;
}

const struct Kernel kernels[] = {
    {"array-sum", array_sum, 100000},
    {"sieve", sieve, 8000},
    {"matrix-product", matrix_product, 400},
    {"fibonacci", fibonacci, 2500},
    {"tree-walk", tree_walk, 6000},
    {"list-walk", list_walk, 12000},
    {"tree-search", tree_search, 1200},
    {"shuffle", shuffle, 12000},
    {0, 0, 0},
};
