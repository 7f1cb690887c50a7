#include "support/Callees.h"

#include "support/Managed.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

namespace seedpoint {

static StringSet<> words(StringRef Text) {
  SmallVector<StringRef, 0> Words;
  Text.split(Words, ' ', -1, false);
  StringSet<> Set;
  for (StringRef Word : Words)
    Set.insert(Word);
  return Set;
}

Function *calleeOf(const CallBase &Call) {
  Value *Callee = Call.getCalledOperand();
  if (auto *Alias = dyn_cast<GlobalAlias>(Callee))
    if (!Alias->isInterposable())
      Callee = Alias->getAliasee();
  return dyn_cast<Function>(Callee);
}

StringRef externalName(const Function *F) {
  if (!F)
    return "";
  StringRef Name = F->getName();
  return F->isDeclarationForLinker() || Name.consume_front(NearPrefix) ? Name
                                                                       : "";
}

/// A program may have its own `exp` or `abs`. No function of the C library
/// takes or returns a managed pointer.
static bool couldBeLibrary(const FunctionType *Signature) {
  return none_of(Signature->subtypes(), containsManaged);
}

/// The name that the source used. Headers rename a function for
/// _FORTIFY_SOURCE, and for each revision of C that changed it.
static StringRef sourceName(StringRef Symbol) {
  StringRef Name = Symbol;
  if (Name.consume_front("__isoc23_") || Name.consume_front("__isoc99_") ||
      (Name.consume_front("__") && Name.consume_back("_chk")))
    return Name;
  return Symbol;
}

bool isKnownLeaf(StringRef Symbol, const FunctionType *Signature) {
  static const StringSet<> Leaves = words(
      "bcmp bcopy bzero explicit_bzero memccpy memchr memcmp memcpy memmem "
      "memmove mempcpy memrchr memset memset_explicit rawmemchr "
      "stpcpy stpncpy strcasecmp strcasestr strcat strchr strchrnul strcmp "
      "strcpy strcspn strlcat strlcpy strlen "
      "strncasecmp strncat strncmp strncpy strnlen strpbrk strrchr strsep "
      "strspn strstr strtok strtok_r strverscmp "
      "abs labs llabs atoi atol atoll atof strtol strtoll strtoul strtoull "
      "strtoimax strtoumax strtod strtof strtold "
      "strtol_l strtoll_l strtoul_l strtoull_l strtod_l strtof_l strtold_l "
      "isalnum isalpha isascii isblank iscntrl isdigit isgraph isspace islower "
      "isupper isxdigit isprint ispunct toascii tolower toupper "
      "__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location "
      // std::allocator<char>(), the default argument of a string's constructor.
      "_ZNSaIcEC1Ev _ZNSaIcEC2Ev "
      "make_fcontext "
      "__stack_chk_fail __atomic_load __atomic_store __atomic_exchange "
      "__atomic_compare_exchange __muldc3 __mulsc3 __divdc3 __divsc3");
  static const StringSet<> Maths =
      words("acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos "
            "cosh erf erfc exp exp10 exp2 expm1 "
            "fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma "
            "llrint llround log log10 log1p "
            "log2 logb lrint lround modf nearbyint nextafter pow remainder "
            "rint round scalbn sin sincos sinh sqrt "
            "tan tanh tgamma trunc");
  if (neverCollects(entryPointNamed(Symbol)))
    return true;
  StringRef Name = sourceName(Symbol);
  // These print a report, and neither keep nor call what they are given.
  if (Name.starts_with("__ubsan_handle_"))
    return true;
  if (Leaves.contains(Name))
    return couldBeLibrary(Signature);
  return Signature->getNumParams() &&
         Signature->getParamType(0)->isFloatingPointTy() &&
         couldBeLibrary(Signature) &&
         (Maths.contains(Name) ||
          ((Name.ends_with("f") || Name.ends_with("l")) &&
           Maths.contains(Name.drop_back())));
}

/// These become calls or returns when coroutines are split.
static bool runsCoroutines(Intrinsic::ID Which) {
  using namespace Intrinsic;
  return is_contained({coro_resume, coro_destroy, coro_suspend,
                       coro_suspend_retcon, coro_suspend_async,
                       coro_await_suspend_void, coro_await_suspend_bool,
                       coro_await_suspend_handle},
                      Which);
}

bool mayCollect(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm() || Call->hasFnAttr(LeafAttribute))
    return false;
  if (isa<GCStatepointInst>(Call))
    return true;
  // setjmp must stay a plain call, or code generation would not know that it
  // returns twice. It runs no other code.
  if (returnsTwice(*Call))
    return false;
  Function *Callee = calleeOf(*Call);
  if (Callee && runsCoroutines(Callee->getIntrinsicID()))
    return true;
  if (Callee &&
      (Callee->isIntrinsic() || Callee->hasFnAttribute(LeafAttribute)))
    return false;
  return !isKnownLeaf(externalName(*Call), Call->getFunctionType());
}

bool isSafepointCall(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && is_contained({EntryKind::Safepoint, EntryKind::Collects},
                              kindOf(entryPointOf(*Call)));
}

std::optional<LibraryCopy> libraryCopy(const CallBase &Call) {
  StringRef Name = sourceName(externalName(Call));
  auto Argument = [&](unsigned I) { return Call.getArgOperand(I); };
  if (Call.arg_size() < 3)
    return std::nullopt;
  if (is_contained({"memcpy", "memmove", "mempcpy"}, Name))
    return {{Argument(0), Argument(2)}};
  if (Name == "bcopy")
    return {{Argument(1), Argument(2)}};
  if (Name == "__atomic_load" || Name == "__atomic_store")
    return {{Argument(Name == "__atomic_load" ? 2 : 1), Argument(0)}};
  if (Call.arg_size() > 3 &&
      (Name == "__atomic_exchange" || Name == "__atomic_compare_exchange"))
    return {{Argument(1), Argument(0),
             Argument(Name == "__atomic_exchange" ? 3 : 2)}};
  return std::nullopt;
}

int inhibitChange(const Instruction &I, unsigned Depth) {
  constexpr unsigned MaxWrapperSize = 32;
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? calleeOf(*Call) : nullptr;
  if (!Callee)
    return 0;
  if (Callee->isDeclaration())
    return isCallTo(Call, EntryPoint::sp_inhibit_begin) -
           isCallTo(Call, EntryPoint::sp_inhibit_end);
  if (!Depth || !findEntryPoint(*I.getModule(), EntryPoint::sp_inhibit_begin) ||
      !hasNItemsOrLess(inst_begin(Callee), inst_end(Callee), MaxWrapperSize))
    return 0;
  // A region surely opens only in the first block, but may close in any.
  int Change = 0;
  for (const Instruction &Inner : instructions(Callee)) {
    int Own = inhibitChange(Inner, Depth - 1);
    Change += Inner.getParent()->isEntryBlock() ? Own : std::min(Own, 0);
  }
  return Change;
}

std::vector<SmallVector<Function *, 1>> bottomUp(Module &M) {
  CallGraph Graph(M);
  // The walk starts at the outside world, which cannot see internal functions
  // that nothing calls. They are compiled all the same.
  for (Function &F : M)
    if (F.hasLocalLinkage())
      Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
  std::vector<SmallVector<Function *, 1>> Groups;
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle) {
    SmallVector<Function *, 1> Group;
    for (CallGraphNode *Node : *Cycle)
      if (Node->getFunction() && !Node->getFunction()->isDeclaration())
        Group.push_back(Node->getFunction());
    if (!Group.empty())
      Groups.push_back(std::move(Group));
  }
  return Groups;
}

} // namespace seedpoint
