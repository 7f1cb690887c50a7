// The usual pipeline in one call, for a front end that links LLVM and needs no
// PassBuilder of its own.
#ifndef SEEDPOINT_COMPILE_H
#define SEEDPOINT_COMPILE_H

#include "seedpoint/Passes.h"

#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

#pragma GCC visibility push(default)
namespace seedpoint {

/// A machine for position-independent code that runs on any processor of this
/// process's architecture.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createHostMachine();

/// Verifies, optimises and instruments an unoptimised module. One that names no
/// target gets the machine's. Invalid IR and refusals come back as the error;
/// warnings and remarks go to the context's diagnostic handler.
llvm::Error lower(llvm::Module &M, llvm::TargetMachine &Machine,
                  llvm::OptimizationLevel Level = llvm::OptimizationLevel::O2,
                  const Options &Opts = {});

/// Lowers the module and writes its object file, or on failure leaves no file.
llvm::Error
compile(llvm::Module &M, llvm::TargetMachine &Machine,
        llvm::StringRef ObjectPath,
        llvm::OptimizationLevel Level = llvm::OptimizationLevel::O2);

} // namespace seedpoint
#pragma GCC visibility pop

#endif
