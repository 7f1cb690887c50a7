// How the passes say no.
#ifndef SEEDPOINT_SUPPORT_REFUSAL_H
#define SEEDPOINT_SUPPORT_REFUSAL_H

#include "support/LLVM.h"

namespace seedpoint {

struct Note {
  const Instruction *At;
  std::string Text;
};

/// Reports an error at `At`, and marks its function as refused.
void refuse(Instruction *At, const Twine &Cause, const Twine &Cure,
            ArrayRef<Note> Notes = {});
void refuse(Function &F, const Twine &Cause, const Twine &Cure);
void refuse(Module &M, const Twine &Cause, const Twine &Cure);
void warn(Instruction *At, const Twine &Cause, const Twine &Cure,
          ArrayRef<Note> Notes = {});
void warn(Module &M, const Twine &Message);

bool isRefused(const Function &F);

/// Empties a refused function. The host goes on to code generation after an
/// error, and must not crash there on half-lowered IR.
void discardIfRefused(Function &F);

/// A name as the source spelled it, in quotes.
std::string quoted(StringRef Symbol);

} // namespace seedpoint

#endif
