#include "support/Refusal.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace seedpoint {

static constexpr StringLiteral RefusedAttribute = "seedpoint-refused";

std::string quoted(StringRef Symbol) { return "'" + demangle(Symbol) + "'"; }

/// Compiler-made instructions have no line; the next one that does is theirs.
static DebugLoc locationOf(const Instruction *At) {
  for (const Instruction *I = At; I; I = I->getNextNode())
    if (I->getDebugLoc() && I->getDebugLoc().getLine())
      return I->getDebugLoc();
  return {};
}

// clang shows a back end's diagnostics as errors or warnings only, so the notes
// travel inside the message.
static void report(Function &F, const DiagnosticLocation &Where,
                   const Twine &Cause, const Twine &Cure,
                   ArrayRef<Note> Notes) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << Cause << " (in function " << quoted(F.getName()) << ")";
  for (const Note &N : Notes) {
    OS << "\n";
    if (DebugLoc Loc = locationOf(N.At))
      OS << Loc->getFilename() << ":" << Loc.getLine() << ":" << Loc.getCol()
         << ": ";
    OS << "note: " << N.Text;
  }
  OS << "\nnote: " << Cure;
  F.addFnAttr(RefusedAttribute);
  F.getContext().diagnose(DiagnosticInfoUnsupported(F, Text, Where));
}

void refuse(Instruction *At, const Twine &Cause, const Twine &Cure,
            ArrayRef<Note> Notes) {
  Function &F = *At->getFunction();
  DebugLoc Loc = locationOf(At);
  report(F, Loc ? DiagnosticLocation(Loc) : F.getSubprogram(), Cause, Cure,
         Notes);
}

void refuse(Function &F, const Twine &Cause, const Twine &Cure) {
  report(F, F.getSubprogram(), Cause, Cure, {});
}

void refuse(Module &M, const Twine &Cause, const Twine &Cure) {
  M.getContext().emitError(M.getSourceFileName() + ": " + Cause +
                           "\nnote: " + Cure);
}

void warn(Module &M, const Twine &Message) {
  std::string Text = (M.getSourceFileName() + ": " + Message).str();
  M.getContext().diagnose(DiagnosticInfoInlineAsm(0, Text, DS_Warning));
}

bool isRefused(const Function &F) { return F.hasFnAttribute(RefusedAttribute); }

void discardIfRefused(Function &F) {
  if (!isRefused(F))
    return;
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  while (!F.empty())
    F.begin()->eraseFromParent();
  IRBuilder<>(BasicBlock::Create(F.getContext(), "", &F)).CreateUnreachable();
  F.removeFnAttr(RefusedAttribute);
}

} // namespace seedpoint
