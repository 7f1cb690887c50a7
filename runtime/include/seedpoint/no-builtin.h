/* Part of <seedpoint/gc.h>. clang lets references into memcpy and its kin only
 * while they are builtins, so under -fno-builtin these overloads take them. */
#ifndef SEEDPOINT_NO_BUILTIN_H
#define SEEDPOINT_NO_BUILTIN_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are qualifiers. */
#define SP_OVERLOAD_                                                           \
  static __inline__ __attribute__((__overloadable__, __always_inline__))
#define SP_COPY_(name, To, From)                                               \
  SP_OVERLOAD_ void To *name(void To *to, const void From *from, size_t n) {   \
    __builtin_##name(to, from, n);                                             \
    return to;                                                                 \
  }
#define SP_COPIES_(name)                                                       \
  SP_COPY_(name, SP_GC, SP_GC) SP_COPY_(name, SP_GC, ) SP_COPY_(name, , SP_GC)
/* NOLINTEND(bugprone-macro-parentheses) */

#if !__has_builtin(memcpy) && !defined(memcpy)
SP_COPIES_(memcpy)
#endif
#if !__has_builtin(memmove) && !defined(memmove)
SP_COPIES_(memmove)
#endif
#if !__has_builtin(memset) && !defined(memset)
SP_OVERLOAD_ void SP_GC *memset(void SP_GC *to, int byte, size_t n) {
  __builtin_memset(to, byte, n);
  return to;
}
#endif

#endif
