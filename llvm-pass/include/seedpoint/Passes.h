// Seedpoint's passes, for a front end that links LLVM.
#ifndef SEEDPOINT_PASSES_H
#define SEEDPOINT_PASSES_H

#include "llvm/IR/PassManager.h"

#include <cstdint>
#include <optional>

namespace llvm {
class PassBuilder;
} // namespace llvm

#pragma GCC visibility push(default)
namespace seedpoint {

struct Options {
  /// For code that runs in this process, sp_mutator_offset(). The code then has
  /// no thread-local relocations for the runtime and no constructor: whoever
  /// loads it calls sp_code_add.
  std::optional<int64_t> MutatorOffset;
};

/// Makes the builder's default pipelines instrument what they compile, and
/// teaches it the pass names. Refusals go to the context's diagnostic handler.
void registerPasses(llvm::PassBuilder &Builder, const Options &Opts = {});

/// For a pipeline built by hand. The early phase needs unoptimised input, and
/// only code generation may follow the late one.
void addEarlyPasses(llvm::ModulePassManager &Passes, const Options &Opts = {});
void addLatePasses(llvm::ModulePassManager &Passes);

} // namespace seedpoint
#pragma GCC visibility pop

#endif
