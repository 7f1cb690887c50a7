// clang makes a copy of a C library builtin whose parameters are in the address
// space of its arguments, so a reference gets in with no cast and no warning.
// The library then holds an address that nothing keeps in place, and may return
// another.
#ifndef SEEDPOINT_CLANG_BUILTINS_H
#define SEEDPOINT_CLANG_BUILTINS_H

#include "Source.h"

#include "clang/Basic/Builtins.h"

namespace seedpoint::source {

/// These return no address and never wait, or the passes know them as copies.
inline bool takesReferencesSafely(StringRef Name) {
  Name.consume_front("__builtin_");
  return isOneOf(Name, {"memcpy", "memmove", "memset", "bzero", "memcmp",
                        "bcmp", "strlen", "strcmp", "strncmp", "strcasecmp",
                        "strncasecmp", "strspn", "strcspn"});
}

inline void checkBuiltinCall(Source &Unit, const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  unsigned ID = Callee ? Callee->getBuiltinID() : 0;
  const Builtin::Context &Builtins = Unit.Context.BuiltinInfo;
  if (!ID ||
      !(Builtins.isPredefinedLibFunction(ID) || Builtins.isLibFunction(ID)) ||
      Builtins.isInStdNamespace(ID) || takesReferencesSafely(nameOf(Callee)))
    return;
  for (auto [Parameter, Argument] :
       llvm::zip(Callee->parameters(), Call->arguments()))
    if (slotSpace(Parameter->getType()) &&
        Unit.isFirstReport(Argument->getExprLoc())) {
      Unit.error(Argument->getExprLoc(),
                 "reference is passed to %0, which takes a plain pointer")
          << Callee << Argument->getSourceRange();
      Unit.note({}, "pass sp_raw of it, which stays valid for the call");
    }
}

} // namespace seedpoint::source

#endif
