#include "support/StackSwitches.h"

#include "support/Callees.h"

#include "llvm/Support/Regex.h"

namespace seedpoint {

/// It takes a statement with no label or comment. Adding to the stack pointer
/// does not count, nor does aligning it.
static bool isLoad(StringRef Statement) {
  static const Regex Load(
      "^(leaveq?|popq? +%?rsp|xchgq? (.*[ ,])?%?rsp( *,.*)?|"
      "(c?mov[a-z]*|leaq?) (.*, *%rsp| *r?sp *,.*)|"
      "(add|sub|and|orr) +sp *, *[x$].*)$",
      Regex::IgnoreCase);
  static const Regex Adjustment("^leaq? .*[[(] *%?rsp", Regex::IgnoreCase);
  return Load.match(Statement) && !Adjustment.match(Statement);
}

static bool hasLoad(StringRef Text) {
  static const Regex Remark("/\\*[^*]*\\*/|(//|#[^0-9-])[^\n]*|"
                            "[[:alnum:]_.$%{}]+:[[:space:]]");
  std::string Plain = Text.str();
  while (Remark.match(Plain))
    Plain = Remark.sub("\n", Plain);
  std::replace(Plain.begin(), Plain.end(), '\t', ' ');
  SmallVector<StringRef> Statements;
  SplitString(Plain, Statements, ";\n\r");
  static const Regex Label("^[[:alnum:]_.]+:");
  return any_of(Statements, [](StringRef Statement) {
    return isLoad(StringRef(Label.sub("", Statement.trim())).trim());
  });
}

bool loadsStackPointer(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (Call->getIntrinsicID() == Intrinsic::write_register) {
    auto *Register = cast<MDNode>(
        cast<MetadataAsValue>(Call->getArgOperand(0))->getMetadata());
    // clang writes back an operand that only orders the assembly before it.
    return cast<MDString>(Register->getOperand(0))
               ->getString()
               .ends_with("sp") &&
           none_of(*Call->getParent(), [](const Instruction &Other) {
             return isa<CallBase>(Other) && cast<CallBase>(Other).isInlineAsm();
           });
  }
  auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return Assembly && hasLoad(Assembly->getAsmString());
}

bool isSwitchInAssembly(const Function &F) {
  if (!F.isDeclaration())
    return isAssembly(F) && any_of(instructions(F), loadsStackPointer);
  // Its body runs from its label to the next directive that names a symbol.
  StringRef Text = F.getParent()->getModuleInlineAsm();
  std::string Label = (F.getName() + ":").str();
  for (size_t At = Text.find(Label); At != StringRef::npos;
       At = Text.find(Label, At + 1)) {
    if (At && !isSpace(Text[At - 1]) && Text[At - 1] != ';')
      continue;
    StringRef Body = Text.substr(At + Label.size());
    for (StringRef Directive : {".glob", ".size", ".type"})
      Body = Body.split(Directive).first;
    return hasLoad(Body);
  }
  return false;
}

} // namespace seedpoint
