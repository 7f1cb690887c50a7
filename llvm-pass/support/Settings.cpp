#include "support/Settings.h"

#include "support/Refusal.h"

namespace seedpoint {

static constexpr StringLiteral OffsetFlag = "seedpoint.mutator-offset";
static constexpr StringLiteral RootFlag = "seedpoint.drop-root";
static constexpr StringLiteral BarrierFlag = "seedpoint.drop-barrier";

void storeOptions(Module &M, const Options &Opts) {
  auto Store = [&](StringRef Flag, uint64_t Value) {
    M.setModuleFlag(Module::Error, Flag,
                    ConstantAsMetadata::get(ConstantInt::get(
                        Type::getInt64Ty(M.getContext()), Value)));
  };
  if (Opts.MutatorOffset)
    Store(OffsetFlag, *Opts.MutatorOffset);
  if (Opts.DropRoot)
    Store(RootFlag, Opts.DropRoot);
  if (Opts.DropBarrier)
    Store(BarrierFlag, Opts.DropBarrier);
}

Options loadOptions(const Module &M) {
  auto Load = [&](StringRef Flag) -> std::optional<int64_t> {
    if (auto *Value =
            mdconst::extract_or_null<ConstantInt>(M.getModuleFlag(Flag)))
      return Value->getSExtValue();
    return std::nullopt;
  };
  return {Load(OffsetFlag), uint64_t(Load(RootFlag).value_or(0)),
          uint64_t(Load(BarrierFlag).value_or(0))};
}

void Mutation::warnIfMissed(Module &M, StringRef What) const {
  if (Seen < Target)
    warn(M, "no " + Twine(Target) + "-th " + What + " to drop, only " +
                Twine(Seen));
}

} // namespace seedpoint
