// What a call can do, judged from its callee.
#ifndef SEEDPOINT_SUPPORT_CALLEES_H
#define SEEDPOINT_SUPPORT_CALLEES_H

#include "support/EntryPoints.h"
#include "support/LLVM.h"

namespace seedpoint {

/// The function called, even through an alias or with a mismatched prototype.
Function *calleeOf(const CallBase &Call);

/// Begins the name of a local function that only jumps to the one it names.
inline constexpr StringLiteral NearPrefix = "seedpoint.near.";

/// The function's name if another file defines it, and otherwise "".
StringRef externalName(const Function *F);
inline StringRef externalName(const CallBase &Call) {
  return externalName(calleeOf(Call));
}

/// Which of the runtime's functions this is, if any.
inline EntryPoint entryPointOf(const Function *F) {
  return entryPointNamed(externalName(F));
}
inline EntryPoint entryPointOf(const CallBase &Call) {
  return entryPointOf(calleeOf(Call));
}
inline bool isRuntimeCall(const CallBase &Call) {
  return entryPointOf(Call) != EntryPoint::None;
}
inline bool isCallTo(const Value *V, EntryPoint Entry) {
  auto *Call = dyn_cast<CallBase>(V);
  return Call && externalName(*Call) == symbolOf(Entry);
}

/// The module's declaration of an entry point, or null if it uses none.
inline Function *findEntryPoint(const Module &M, EntryPoint Entry) {
  return M.getFunction(symbolOf(Entry));
}
inline FunctionCallee declareEntryPoint(Module &M, EntryPoint Entry,
                                        FunctionType *Signature) {
  return M.getOrInsertFunction(symbolOf(Entry), Signature);
}

/// Library functions that neither block nor call back. Leafness is never
/// inferred from memory attributes: a pure function still polls.
bool isKnownLeaf(StringRef Name, const FunctionType *Signature);

bool mayCollect(const Instruction &I);

/// setjmp and its kin.
inline bool returnsTwice(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && (Call->hasFnAttr(Attribute::ReturnsTwice) ||
                  Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp);
}

/// A call into the runtime that stops for any pending collection.
bool isSafepointCall(const Instruction &I);

/// What a library call that copies bytes writes.
struct LibraryCopy {
  Value *Destination, *Length;
  Value *Output = nullptr;
};
std::optional<LibraryCopy> libraryCopy(const CallBase &Call);

/// How a call changes the depth of inhibit regions. It looks a little way into
/// callees, for wrappers such as a guard's constructor and destructor.
int inhibitChange(const Instruction &I, unsigned Depth = 3);

/// Whether the body in this module is the one that runs.
inline bool isFinalDefinition(const Function &F) {
  return F.hasExactDefinition() && (F.isDSOLocal() || F.hasLocalLinkage());
}

/// A naked function may jump anywhere, as the tables of -fsanitize=cfi do.
inline bool isAssembly(const Function &F) {
  return F.hasFnAttribute(Attribute::Naked);
}

/// Whether code that the module cannot see may call `F` more than once.
inline bool isCalledByUnknown(const Function &F) {
  return (!F.hasLocalLinkage() && F.getName() != "main") || F.hasAddressTaken();
}

/// Whether code generation would add calls to the program's tracing hooks, as
/// -finstrument-functions-after-inlining asks. A profiler's `mcount` is no such
/// hook: it never collects.
inline bool getsHooksAfterInlining(const Function &F) {
  return F.getFnAttribute("instrument-function-entry-inlined")
             .getValueAsString()
             .starts_with("__cyg_profile") ||
         F.hasFnAttribute("instrument-function-exit-inlined");
}

/// The defined functions, grouped into recursive cycles, callees first.
std::vector<SmallVector<Function *, 1>> bottomUp(Module &M);

} // namespace seedpoint

#endif
