/* The back half of a front end that uses LLVM's C API.
 *
 *   c-api FILE.ll OUT.o    writes an object file, for `seedpoint cc` to link
 *   c-api FILE.ll          runs the module's main in a JIT
 */
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <seedpoint/llvm-c.h>

#include <stdio.h>
#include <stdlib.h>

static _Noreturn void fail(const char *Message) {
  fprintf(stderr, "c-api: %s\n", Message);
  exit(1);
}

static void check(LLVMErrorRef Error) {
  if (Error)
    fail(LLVMGetErrorMessage(Error));
}

/* A real front end builds its module here. The context is never freed, so it
 * outlives the JIT. */
static LLVMModuleRef readModule(const char *Path) {
  LLVMMemoryBufferRef Text;
  LLVMModuleRef Module;
  char *Why;
  if (LLVMCreateMemoryBufferWithContentsOfFile(Path, &Text, &Why) ||
      LLVMParseIRInContext(LLVMContextCreate(), Text, &Module, &Why))
    fail(Why);
  return Module;
}

static int run(LLVMModuleRef Module) {
  LLVMOrcLLJITRef JIT;
  check(sp_llvm_jit_new(&JIT, 2));
  LLVMOrcThreadSafeContextRef Lock = LLVMOrcCreateNewThreadSafeContext();
  check(LLVMOrcLLJITAddLLVMIRModule(
      JIT, LLVMOrcLLJITGetMainJITDylib(JIT),
      LLVMOrcCreateNewThreadSafeModule(Module, Lock)));
  LLVMOrcDisposeThreadSafeContext(Lock);

  LLVMOrcExecutorAddress Main;
  check(LLVMOrcLLJITLookup(JIT, &Main, "main"));
  int Status = ((int (*)(void))Main)();
  check(LLVMOrcDisposeLLJIT(JIT));
  return Status;
}

int main(int Count, char **Arguments) {
  if (Count != 2 && Count != 3)
    fail("usage: c-api FILE.ll [OUT.o]");
  LLVMModuleRef Module = readModule(Arguments[1]);
  if (Count == 2)
    return run(Module);
  check(sp_llvm_compile(Module, NULL, 2, Arguments[2]));
  return 0;
}
