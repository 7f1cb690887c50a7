// Two modules derive the same type and use the same personality. Removing the
// first takes nothing from the second. This also builds by pkg-config.
//
// RUN: rm -rf %t && cmake --install %build --prefix '%t/a prefix'
// RUN: export PKG_CONFIG_PATH='%t/a prefix/lib/pkgconfig'
// RUN: eval "cc %s $(pkg-config --cflags --libs seedpoint-jit) -o %t/run"
// RUN: %stress %t/run %root/docs/examples/front-end/list.ll > %t/out 2> %t/err
// RUN: cat %t/out %t/err | FileCheck %s
//
// CHECK: the optimisation level is 4; use 0 to 3
// CHECK-COUNT-2: caught 7, sum still 55
// CHECK: exit: {{.*}} moved={{[1-9]}}
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <seedpoint/gc.h>
#include <seedpoint/llvm-c.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static LLVMOrcLLJITRef JIT;

static void check(LLVMErrorRef Error) {
  if (Error) {
    puts(LLVMGetErrorMessage(Error));
    exit(1);
  }
}

typedef int Entry(void);

/* Links the module, with its main function renamed. */
static Entry *load(const char *Path, const char *Name,
                   LLVMOrcResourceTrackerRef Owner) {
  LLVMMemoryBufferRef Text;
  LLVMModuleRef Module;
  char *Why;
  if (LLVMCreateMemoryBufferWithContentsOfFile(Path, &Text, &Why) ||
      LLVMParseIRInContext(LLVMContextCreate(), Text, &Module, &Why))
    abort();
  LLVMSetValueName2(LLVMGetNamedFunction(Module, "main"), Name, strlen(Name));
  LLVMSetLinkage(LLVMGetNamedFunction(Module, "build"), LLVMInternalLinkage);
  check(LLVMOrcLLJITAddLLVMIRModuleWithRT(
      JIT, Owner,
      LLVMOrcCreateNewThreadSafeModule(Module,
                                       LLVMOrcCreateNewThreadSafeContext())));
  LLVMOrcExecutorAddress Address;
  check(LLVMOrcLLJITLookup(JIT, &Address, Name));
  return (Entry *)Address;
}

int main(int Count, char **Arguments) {
  if (Count != 2)
    return 2;
  puts(LLVMGetErrorMessage(sp_llvm_jit_new(&JIT, 4)));
  check(sp_llvm_jit_new(&JIT, 0));
  LLVMOrcJITDylibRef Library = LLVMOrcLLJITGetMainJITDylib(JIT);
  LLVMOrcResourceTrackerRef Early =
                                LLVMOrcJITDylibCreateResourceTracker(Library),
                            Heir =
                                LLVMOrcJITDylibCreateResourceTracker(Library),
                            Late =
                                LLVMOrcJITDylibCreateResourceTracker(Library);
  Entry *First = load(Arguments[1], "first", Early);
  Entry *Second = load(Arguments[1], "second", Late);
  First();

  /* If the removal missed the first module's globals, this collection would
   * read freed memory. */
  LLVMOrcResourceTrackerTransferTo(Early, Heir);
  check(LLVMOrcResourceTrackerRemove(Heir));
  sp_collect(SP_FULL);
  return Second();
}
