#include "support/Refusal.h"

#include "support/Managed.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace seedpoint {

static constexpr StringLiteral RefusedAttribute = "seedpoint-refused";

std::string quoted(StringRef Symbol) {
  Symbol.consume_back(LeafCopySuffix);
  Symbol.consume_back(OwnCopySuffix);
  return "'" + demangle(Symbol) + "'";
}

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
                   const Twine &Cause, const Twine &Cure, ArrayRef<Note> Notes,
                   DiagnosticSeverity Severity = DS_Error) {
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
  if (Severity == DS_Error)
    F.addFnAttr(RefusedAttribute);
  F.getContext().diagnose(DiagnosticInfoUnsupported(F, Text, Where, Severity));
}

static DiagnosticLocation placeOf(Instruction *At) {
  DebugLoc Loc = locationOf(At);
  return Loc ? DiagnosticLocation(Loc) : At->getFunction()->getSubprogram();
}

void refuse(Instruction *At, const Twine &Cause, const Twine &Cure,
            ArrayRef<Note> Notes) {
  report(*At->getFunction(), placeOf(At), Cause, Cure, Notes);
}

void warn(Instruction *At, const Twine &Cause, const Twine &Cure,
          ArrayRef<Note> Notes) {
  report(*At->getFunction(), placeOf(At), Cause, Cure, Notes, DS_Warning);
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
