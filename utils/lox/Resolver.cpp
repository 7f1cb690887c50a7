// Binds each name to its declaration, finds the locals that closures capture,
// and reports the static errors that the grammar cannot.
#include "Syntax.h"

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

using namespace lox;
using std::string_view;

namespace {

class Resolver {
public:
  explicit Resolver(Program &P) : P(P) {}

  void visitAll(std::span<Node *const> Nodes) {
    for (Node *N : Nodes)
      visit(*N);
  }

private:
  struct Binding {
    Variable *Local;
    size_t Scope;
  };
  struct OpenFunction {
    Node *Definition; // null for the script
    unsigned Locals = 0;
    std::unordered_set<Variable *> Captures = {};
  };

  Program &P;
  /// The innermost binding of each name is last.
  std::unordered_map<string_view, std::vector<Binding>> Bindings;
  std::vector<std::vector<string_view>> Scopes;
  std::vector<OpenFunction> Functions = {{nullptr}};
  const Node *Class = nullptr;

  void openScope() { Scopes.emplace_back(); }
  void closeScope() {
    for (string_view Name : Scopes.back())
      Bindings[Name].pop_back();
    Scopes.pop_back();
    if (Scopes.empty())
      Functions.back().Locals = 0;
  }

  /// Returns null for a global.
  Variable *declare(const Token &Name, bool Ready = true) {
    if (Scopes.empty())
      return nullptr;
    std::vector<Binding> &Stack = Bindings[Name.Text];
    if (!Stack.empty() && Stack.back().Scope == Scopes.size())
      P.error(Name, "Already a variable with this name in this scope.");
    if (Functions.back().Locals++ == MaxLocals)
      P.error(Name, "Can't have more than " + std::to_string(MaxLocals) +
                        " local variables in a function.");
    P.Variables.push_back({Functions.back().Definition, Ready});
    Stack.push_back({&P.Variables.back(), Scopes.size()});
    Scopes.back().push_back(Name.Text);
    return &P.Variables.back();
  }

  void use(Node &N) {
    const std::vector<Binding> &Stack = Bindings[N.Where.Text];
    if (Stack.empty())
      return;
    N.Local = Stack.back().Local;
    if (!N.Local->Ready)
      P.error(N.Where, "Can't read local variable in its own initializer.");
    // Each function on the way in hands the variable to the next.
    for (auto F = Functions.rbegin();
         F->Definition != N.Local->Owner && F->Captures.insert(N.Local).second;
         ++F) {
      N.Local->Captured = true;
      F->Definition->Captures.push_back(N.Local);
    }
  }

  void function(Node &N, bool IsMethod) {
    Functions.push_back({&N});
    openScope();
    if (IsMethod)
      N.Implicit = declare({Token::Symbol, "this", N.Where.Line});
    // The parameters and the body share one scope.
    visitAll(std::span(N.Children).first(N.Children.size() - 1));
    visitAll(N.Children.back()->Children);
    closeScope();
    Functions.pop_back();
  }

  void classDeclaration(Node &N) {
    N.Local = declare(N.Where);
    const Node *Outer = std::exchange(Class, &N);
    openScope();
    if (Node *Superclass = N.Children[0]) {
      if (Superclass->Where.Text == N.Where.Text)
        P.error(Superclass->Where, "A class can't inherit from itself.");
      use(*Superclass);
      N.Implicit = declare({Token::Symbol, "super", N.Where.Line});
    }
    for (Node *Method : std::span(N.Children).subspan(1))
      function(*Method, /*IsMethod=*/true);
    closeScope();
    Class = Outer;
  }

  void visit(Node &N) {
    switch (N.Kind) {
    case Form::Name:
      if (N.Where.is("this") && !Class)
        P.error(N.Where, "Can't use 'this' outside of a class.");
      return use(N);
    case Form::Assign:
      use(N);
      break;
    case Form::Super:
      if (Class && Class->Implicit)
        break;
      return P.error(N.Children[0]->Where,
                     Class ? "Can't use 'super' in a class with no superclass."
                           : "Can't use 'super' outside of a class.");
    case Form::Var:
      N.Local = declare(N.Where, /*Ready=*/false);
      visitAll(N.Children);
      if (N.Local)
        N.Local->Ready = true;
      return;
    case Form::Fun:
      N.Local = declare(N.Where);
      return function(*N.Children[0], /*IsMethod=*/false);
    case Form::Class:
      return classDeclaration(N);
    case Form::Block:
      openScope();
      visitAll(N.Children);
      return closeScope();
    case Form::Return:
      if (const Node *F = Functions.back().Definition; !F)
        P.error(N.Where, "Can't return from top-level code.");
      else if (F->isInitializer() && !N.Children.empty())
        P.error(N.Where, "Can't return a value from an initializer.");
      break;
    default:
      break;
    }
    visitAll(N.Children);
  }
};

} // namespace

void lox::resolve(Program &P) { Resolver(P).visitAll(P.Statements); }
