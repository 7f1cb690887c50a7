// The clang plugin: walks a translation unit once, before code generation, and
// shows each declaration and expression to the checks. It also describes the
// unions for the passes.

#include "Builtins.h"
#include "Qualifiers.h"
#include "SizedCasts.h"
#include "Unions.h"
#include "Unregistered.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DeclFriend.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"

#include <cstdio>
#include <cstdlib>

namespace seedpoint::source {
namespace {

class Walker {
public:
  Walker(ASTContext &Context, const QualifierWatcher &Tokens)
      : Unit(Context), Qualifiers(Unit, Tokens), Unregistered(Unit) {}

  /// Returns a place whose memory some other file must register, if any.
  SourceLocation run(bool ChecksMemory) {
    walkMembers(Unit.Context.getTranslationUnitDecl());
    return ChecksMemory ? Unregistered.finish() : SourceLocation();
  }

private:
  void walkMembers(const DeclContext *Scope) {
    for (const Decl *D : Scope->decls())
      walk(D);
  }

  template <class Template> bool walkInstances(const Decl *D) {
    const auto *Pattern = dyn_cast<Template>(D);
    if (!Pattern)
      return false;
    if (const auto *Tag = dyn_cast<TagDecl>(Pattern->getTemplatedDecl()))
      Qualifiers.checkTag(Tag);
    for (const Decl *Instance : Pattern->specializations())
      walk(Instance);
    return true;
  }

  void walk(const Decl *D) {
    if (!D || D->isInvalidDecl() || Unit.isSystem(D->getLocation()) ||
        !Seen.insert(D).second || walkInstances<FunctionTemplateDecl>(D) ||
        walkInstances<ClassTemplateDecl>(D) ||
        walkInstances<VarTemplateDecl>(D) || D->isTemplated())
      return;
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      walk(Friend->getFriendDecl());
    else if (const auto *Inner = dyn_cast<FunctionDecl>(D))
      walkFunction(Inner);
    else if (const auto *Name = dyn_cast<TypedefNameDecl>(D))
      Qualifiers.checkDeclaredType(Name, Name->getUnderlyingType());
    else if (isa<VarDecl, FieldDecl>(D))
      checkObject(cast<ValueDecl>(D));
    else if (const auto *Scope = dyn_cast<DeclContext>(D))
      walkMembers(Scope);
    if (const auto *Tag = dyn_cast<TagDecl>(D))
      Qualifiers.checkTag(Tag);
  }

  void walkFunction(const FunctionDecl *Inner) {
    if (!Inner->doesThisDeclarationHaveABody() || Inner->isImplicit())
      return;
    const FunctionDecl *Outer = std::exchange(Function, Inner);
    bool OuterNative = std::exchange(Native, isNative(Inner));
    for (const ParmVarDecl *Parameter : Inner->parameters())
      walk(Parameter);
    walkMembers(Inner);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Inner))
      for (const CXXCtorInitializer *Initialiser : Constructor->inits()) {
        Unregistered.noteValue(Initialiser->getAnyMember(),
                               Initialiser->getInit(), Function);
        walkCode(Initialiser->getInit());
      }
    walkCode(Inner->getBody());
    Function = Outer;
    Native = OuterNative;
  }

  void checkObject(const ValueDecl *D) {
    const auto *Variable = dyn_cast<VarDecl>(D);
    // A global is a root, whichever function it is declared in.
    if (Variable && Variable->hasGlobalStorage() &&
        Variable->isThisDeclarationADefinition())
      Qualifiers.checkDeclaredType(D, D->getType());
    if (Variable)
      Unregistered.noteValue(D, Variable->getInit(), Function);
    else
      Unregistered.noteValue(D, cast<FieldDecl>(D)->getInClassInitializer(),
                             Function);
    if (Native)
      return;
    if (!D->isImplicit())
      Unregistered.checkDecl(cast<ValueDecl>(D), Function);
    if (Variable && !Function)
      walkCode(Variable->getInit());
  }

  void walkCode(const Stmt *Code) {
    forEachStmt(Code, [&](const Stmt *S) {
      // This matters in native functions too.
      Unregistered.note(S, Function);
      if (const auto *E = dyn_cast<Expr>(S);
          E && !Native && !E->getType().isNull())
        checkExpr(E);
    });
  }

  void checkExpr(const Expr *E) {
    Unregistered.checkStmt(E, Function);
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(E)) {
      Qualifiers.checkConversion(Cast);
    } else if (const auto *Call = dyn_cast<CallExpr>(E)) {
      checkBuiltinCall(Unit, Call);
    }
  }

  Source Unit;
  QualifierCheck Qualifiers;
  UnregisteredCheck Unregistered;
  llvm::DenseSet<const Decl *> Seen;
  const FunctionDecl *Function = nullptr;
  bool Native = false;
};

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance &Compiler, bool ChecksMemory)
      : Compiler(Compiler), ChecksMemory(ChecksMemory) {
    Compiler.getPreprocessor().setTokenWatcher(
        [Tokens = Tokens](const Token &Next) { Tokens->see(Next); });
  }

  void Initialize(ASTContext &Context) override {
    Unions.emplace(Context);
    Casts.emplace(Context);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group) {
      Unions->describeGlobals(D);
      if (!Compiler.getDiagnostics().hasErrorOccurred())
        Casts->mark(D);
    }
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override {
    Unions->describeGlobals(Variable);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (Context.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    SourceLocation Doubtful = Walker(Context, *Tokens).run(ChecksMemory);
    Unions->describeTypes(Compiler.getASTConsumer(), Doubtful);
  }

private:
  CompilerInstance &Compiler;
  std::optional<UnionDescriber> Unions;
  std::optional<SizedCastMarker> Casts;
  /// The preprocessor may outlive this.
  std::shared_ptr<QualifierWatcher> Tokens =
      std::make_shared<QualifierWatcher>();
  bool ChecksMemory;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<Consumer>(Compiler, ChecksMemory);
  }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Args) override {
    for (const std::string &Arg : Args) {
      if (Arg == "quiet") {
        ChecksMemory = false;
        continue;
      }
      DiagnosticsEngine &Engine = Compiler.getDiagnostics();
      Engine.Report(Engine.getCustomDiagID(
          DiagnosticsEngine::Error,
          "unknown Seedpoint option '%0'; the only one is 'quiet'"))
          << Arg;
      return false;
    }
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ChecksMemory = true;
};

/// Runs first as the plugin is loaded. Another release lays its classes out
/// differently, so nothing but this one function can be called there.
[[gnu::constructor(101)]] void refuseOtherClang() {
  const std::string Version = getClangFullCPPVersion();
  if (Version.find("Clang " CLANG_VERSION_MAJOR_STRING ".") !=
      std::string::npos)
    return;
  std::fprintf(stderr,
               "error: this Seedpoint plugin is for LLVM %d, but was loaded "
               "into %s\nnote: use the tools in 'seedpoint config "
               "--llvm-bindir', or build Seedpoint for this version\n",
               CLANG_VERSION_MAJOR, Version.c_str());
  std::_Exit(1);
}

const FrontendPluginRegistry::Add<Action>
    Registration("seedpoint", "Checks how the source uses managed references");

} // namespace
} // namespace seedpoint::source
