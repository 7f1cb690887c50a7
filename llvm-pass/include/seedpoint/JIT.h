// Running instrumented code in this process, with ORC.
#ifndef SEEDPOINT_JIT_H
#define SEEDPOINT_JIT_H

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/Passes/OptimizationLevel.h"

#pragma GCC visibility push(default)
namespace seedpoint {

/// Gives the runtime each object's stack maps, globals and unwind data before
/// its code can run, and takes them back when its resource tracker is removed.
/// Lower the modules with Options::MutatorOffset set to sp_mutator_offset().
std::shared_ptr<llvm::orc::ObjectLinkingLayer::Plugin> createJITPlugin();

/// A linking layer for an LLJIT, with that plugin and support for exceptions.
std::unique_ptr<llvm::orc::ObjectLinkingLayer>
createJITLinker(llvm::orc::ExecutionSession &Session);

/// A JIT that has that layer, and lowers each unoptimised module that it is
/// given. Refusals go to the session's error reporter, and the lookup fails.
llvm::Expected<std::unique_ptr<llvm::orc::LLJIT>>
createJIT(llvm::OptimizationLevel Level = llvm::OptimizationLevel::O2);

} // namespace seedpoint
#pragma GCC visibility pop

#endif
