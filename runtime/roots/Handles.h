// Handles: single roots that native code owns.
#ifndef SEEDPOINT_ROOTS_HANDLES_H
#define SEEDPOINT_ROOTS_HANDLES_H

#include "roots/RootVisitor.h"

namespace seedpoint {

uintptr_t newHandle(uintptr_t Reference);
uintptr_t getHandle(uintptr_t Handle);
void setHandle(uintptr_t Handle, uintptr_t Reference);
void freeHandle(uintptr_t Handle);

void scanHandles(bool YoungOnly, RootVisitor &Visitor);

} // namespace seedpoint

#endif
