// Needs the include path and the runtime that an instrumented library passes on.
#include <seedpoint/gc.h>

void collect() { sp_collect(SP_MINOR); }
