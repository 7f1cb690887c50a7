/* Seedpoint's compiler, for users of LLVM's C API and its bindings. Each
 * function returns null, or an error for LLVMGetErrorMessage. `level` is an
 * optimisation level from 0 to 3. Modules must be unoptimised. */
#ifndef SEEDPOINT_LLVM_C_H
#define SEEDPOINT_LLVM_C_H

#include <llvm-c/Error.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Verifies, optimises and instruments the module. Only code generation, such as
 * LLVMTargetMachineEmitToMemoryBuffer, may follow. A null machine means this
 * process's architecture, with position-independent code. */
LLVMErrorRef sp_llvm_lower(LLVMModuleRef module, LLVMTargetMachineRef machine,
                           unsigned level);

/* The same, and then writes an object file. */
LLVMErrorRef sp_llvm_compile(LLVMModuleRef module, LLVMTargetMachineRef machine,
                             unsigned level, const char *object_path);

/* In the JIT library: an LLJIT that lowers each module added to it, and keeps
 * the runtime told of its code. Free it with LLVMOrcDisposeLLJIT. */
LLVMErrorRef sp_llvm_jit_new(LLVMOrcLLJITRef *result, unsigned level);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
