#include "support/ModuleOptions.h"

#include "support/Refusal.h"

namespace seedpoint {

static constexpr StringLiteral OffsetFlag = "seedpoint.mutator-offset";
static constexpr StringLiteral FaultFlags[] = {"seedpoint.drop-root",
                                               "seedpoint.drop-barrier"};

static void storeFlag(Module &M, StringRef Flag, uint64_t Value) {
  M.setModuleFlag(Module::Error, Flag,
                  ConstantAsMetadata::get(ConstantInt::get(
                      Type::getInt64Ty(M.getContext()), Value)));
}

static std::optional<int64_t> loadFlag(const Module &M, StringRef Flag) {
  if (auto *Value =
          mdconst::extract_or_null<ConstantInt>(M.getModuleFlag(Flag)))
    return Value->getSExtValue();
  return std::nullopt;
}

void storeOptions(Module &M, const Options &Opts) {
  if (Opts.MutatorOffset)
    storeFlag(M, OffsetFlag, *Opts.MutatorOffset);
}

Options loadOptions(const Module &M) { return {loadFlag(M, OffsetFlag)}; }

void InjectedFault::request(Module &M, Kind What, uint64_t Number) {
  storeFlag(M, FaultFlags[What], Number);
}

InjectedFault::InjectedFault(const Module &M, Kind What)
    : What(What), Target(loadFlag(M, FaultFlags[What]).value_or(0)) {}

void InjectedFault::warnIfMissed(Module &M) const {
  if (Seen < Target)
    warn(M, "no " + Twine(Target) + "-th " +
                (What == Root ? "root" : "barrier") + " to drop, only " +
                Twine(Seen));
}

} // namespace seedpoint
