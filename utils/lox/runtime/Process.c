/* Starting, stopping, and the world outside: output, errors, the clock and
 * snapshots of the heap. */
#include "Runtime.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sysexits.h>
#include <time.h>

uintptr_t lox_stack_limit;

/* Native, like the two functions after it, so that it never polls: compiled
 * code calls lox_fail as a leaf, with no stack map. */
SP_NATIVE void lox_fail_format(const char *Where, const char *Format, ...) {
  fflush(stdout);
  va_list Arguments;
  va_start(Arguments, Format);
  vfprintf(stderr, Format, Arguments);
  va_end(Arguments);
  fprintf(stderr, "\n%s\n", Where);
  exit(EX_SOFTWARE);
}

SP_NATIVE void lox_fail(const char *Where, const char *Message) {
  lox_fail_format(Where, "%s", Message);
}

SP_NATIVE static void outOfMemory(size_t Bytes) {
  (void)Bytes;
  lox_fail("See --heap-limit and SEEDPOINT_HEAP_LIMIT.", "Out of memory.");
}

/* A snapshot lists instances by their class. */
SP_NATIVE static const char *nameObject(const void *Object,
                                        const sp_type *Type) {
  const struct LoxInstance *Instance = Object;
  return Type == SP_TYPE(struct LoxInstance) ? Instance->Shape->Class->Name
                                             : NULL;
}

void lox_start(const struct LoxLiteral *Literals, uint64_t Count) {
  sp_tagging(LOX_REF_MASK, LOX_REF_TAG);
  sp_oom_handler_set(outOfMemory);
  sp_namer_set(nameObject);

  /* The other half is for the environment, libc and the collector. */
  struct rlimit Stack = {.rlim_cur = 8 << 20};
  getrlimit(RLIMIT_STACK, &Stack);
  uintptr_t Here = (uintptr_t)__builtin_frame_address(0);
  lox_stack_limit = Stack.rlim_cur / 2 < Here ? Here - Stack.rlim_cur / 2 : 0;

  for (uint64_t I = 0; I < Count; ++I)
    *Literals[I].Global = lox_string_new(Literals[I].Text, Literals[I].Length);
}

int lox_finish(void) {
  if (fflush(stdout) == 0 && !ferror(stdout))
    return EX_OK;
  perror("lox: cannot write the output");
  return EX_IOERR;
}

static void printNumber(uint64_t Bits) {
  double Number;
  memcpy(&Number, &Bits, sizeof Number);
  /* A NaN's sign depends on whether the processor or the optimiser made it. */
  printf("%g\n", isnan(Number) ? NAN : Number);
}

static void printString(StringRef String) {
  /* Other threads may collect while this one waits in a write. */
  const struct LoxString *Pinned = sp_pin(String);
  fwrite(Pinned->Text, 1, sp_length(String), stdout);
  sp_unpin(String);
  putchar('\n');
}

void lox_print(LoxValue Value) {
  uint64_t Bits = sp_value_bits(Value);
  int64_t Kind = kindOf(Value);
  if (Bits >= LOX_NUMBER_OFFSET)
    printNumber(Bits - LOX_NUMBER_OFFSET);
  else if (Kind < 0)
    puts(Bits == LOX_NIL ? "nil" : Bits == LOX_TRUE ? "true" : "false");
  else if (Kind == LOX_STRING)
    printString(UNBOX(StringRef, Value));
  else if (Kind == LOX_CLASS)
    puts(UNBOX(ClassRef, Value)->Name);
  else if (Kind == LOX_INSTANCE)
    printf("%s instance\n", UNBOX(InstanceRef, Value)->Shape->Class->Name);
  else if (Kind == LOX_BOUND_METHOD)
    lox_print(UNBOX(BoundMethodRef, Value)->Method);
  else if (UNBOX(ClosureRef, Value)->Name)
    printf("<fn %s>\n", UNBOX(ClosureRef, Value)->Name);
  else
    puts("<native fn>");
}

static LoxValue readClock(ClosureRef Self, LoxValue Receiver, uint64_t Depth) {
  (void)Self, (void)Receiver, (void)Depth;
  double Seconds = (double)clock() / CLOCKS_PER_SEC;
  uint64_t Bits;
  memcpy(&Bits, &Seconds, sizeof Bits);
  return sp_value_from_bits(Bits + LOX_NUMBER_OFFSET);
}

LoxValue lox_clock_new(void) {
  return BOX(lox_closure_new(readClock, NULL, 0, 0));
}

/* Gives whether the file was written. */
static LoxValue dumpHeap(ClosureRef Self, LoxValue Receiver, uint64_t Depth,
                         LoxValue Name) {
  (void)Self, (void)Receiver, (void)Depth;
  if (kindOf(Name) != LOX_STRING)
    lox_fail("in dumpHeap()", "The file name must be a string.");
  StringRef String = UNBOX(StringRef, Name);
  char *Path = strndup(sp_raw(String->Text), sp_length(String));
  int Error = sp_heap_dump(Path);
  if (Error)
    fprintf(stderr, "lox: cannot write '%s': %s\n", Path, strerror(Error));
  free(Path);
  return sp_value_from_bits(Error ? LOX_FALSE : LOX_TRUE);
}

LoxValue lox_dump_heap_new(void) {
  return BOX(lox_closure_new((LoxCode *)(void (*)(void))dumpHeap, NULL, 1, 0));
}
