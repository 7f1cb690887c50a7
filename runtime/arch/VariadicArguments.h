// Where a variadic function keeps its unnamed arguments, by the processor's
// layout of va_list.
#ifndef SEEDPOINT_ARCH_VARIADICARGUMENTS_H
#define SEEDPOINT_ARCH_VARIADICARGUMENTS_H

#include <stdarg.h>
#include <stdint.h>

namespace seedpoint {

/// The registers that may hold them are saved from savedBegin to savedEnd. The
/// rest start at OnStack.
struct VariadicArguments {
#if defined(__x86_64__)
  uint32_t GeneralOffset, VectorOffset;
  uintptr_t OnStack, SaveArea;

  uintptr_t savedBegin() const { return SaveArea + GeneralOffset; }
  uintptr_t savedEnd() const { return SaveArea + 6 * sizeof(uintptr_t); }
#else
  uintptr_t OnStack, GeneralTop, VectorTop;
  int32_t GeneralOffset, VectorOffset;

  uintptr_t savedBegin() const { return GeneralTop + GeneralOffset; }
  uintptr_t savedEnd() const { return GeneralTop; }
#endif
};
static_assert(sizeof(VariadicArguments) == sizeof(va_list));

} // namespace seedpoint

#endif
