// What the two halves of the linking tests' program share.
#pragma once
#include "case.h"

// Builds the list N, N - 1, ... 1, calling back for each cell while its own
// frames, a global and a thread-local hold the rest.
Ref buildList(long N, Ref (*Make)(long));
// The sum of the values in the global and in this thread's thread-local.
long keptSum(void);
