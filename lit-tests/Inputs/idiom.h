// For programs that try many idioms, each of which names its line if it fails.
#pragma once
#include "case.h"

#define EXPECT(ok)                                                             \
  ((ok) ? (void)0                                                              \
        : (void)(printf("%s:%d: wrong\n", __FILE__, __LINE__), exit(1)))

// Moves every object, young or old.
NOINLINE static void move_all(void) { sp_collect(SP_FULL); }
