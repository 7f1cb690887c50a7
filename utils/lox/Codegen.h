// From a resolved tree to unoptimised LLVM IR.
#ifndef LOX_CODEGEN_H
#define LOX_CODEGEN_H

#include "Builder.h"
#include "Syntax.h"

#include "llvm/ADT/MapVector.h"

namespace lox {

class Codegen {
  using Value = llvm::Value;

public:
  explicit Codegen(llvm::Module &M) : B(M) {}

  /// Defines `int main()`, which runs the program.
  void program(const Program &P);

private:
  /// The function being emitted. The script's parts have no Definition.
  struct Frame {
    const Node *Definition;
    llvm::Function *Code;
    Value *Depth = nullptr;
    Value *HasStack = nullptr;
    /// An alloca, or for a captured variable its cell on the heap.
    llvm::DenseMap<const Variable *, Value *> Locals{};
    /// Where in its closure the function finds each outer variable's cell.
    llvm::DenseMap<const Variable *, size_t> Captures{};
  };

  Builder B;
  Frame *Current = nullptr;
  llvm::StringMap<llvm::Constant *> Globals;
  llvm::MapVector<llvm::StringRef, llvm::Constant *> Strings;

  // Statements.cpp
  llvm::Function *scriptPart(llvm::ArrayRef<Node *> Statements);
  void start();
  void enter(Frame &F, Value *Depth, bool Optimise);
  llvm::FunctionType *codeType(size_t Arity);
  llvm::Function *function(const Node &N);
  Value *closure(const Node &N);
  void classDeclaration(const Node &N);
  void returnFrom(Value *Result);
  void statement(const Node &N);
  Value *declare(const Variable *Local, llvm::StringRef Name);
  Value *address(const Variable *Local, llvm::StringRef Name = "");

  // Expressions.cpp
  struct Access {
    Value *Instance, *Cache;
    llvm::BasicBlock *Miss;
  };
  Value *where(const Node &N);
  Value *string(llvm::StringRef Text);
  void check(Value *Condition, const Node &N, const llvm::Twine &Message);
  Value *expression(const Node &N);
  Value *boxed(const Node &N) { return B.box(expression(N)); }
  Value *literal(const Token &T);
  Value *variable(const Node &N);
  Value *binary(const Node &N);
  Value *logical(const Node &N);
  Value *call(const Node &N);
  Value *superMethod(const Node &N);
  Access access(const Node &N, Value *Object);
  Value *cachedField(const Access &A);
  Value *get(const Node &N, Value *Object, bool AsCallee);
  Value *set(const Node &N);
};

} // namespace lox

#endif
