// Emits the script, functions, declarations and control flow.
#include "Codegen.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace lox;
using namespace llvm;

// LLVM is worse than linear in a function's size and in the depth of its loops.
// So the script is cut into parts of about this many nodes, and a huge function
// is left unoptimised.
constexpr size_t ScriptPartSize = 200;
static bool isModest(const Node &N) {
  return N.Size <= 3000 && N.Height <= 500;
}

/// The parameters of a LoxCode, before the function's own.
enum { SelfParameter, ReceiverParameter, DepthParameter, FirstParameter };

static size_t cellOffset(size_t Index) {
  return offsetof(LoxClosure, Cells) + Index * sizeof(sp_ref);
}

void Codegen::program(const Program &P) {
  // Statements at the top share only globals, so they can be cut anywhere. A
  // loop gets a part to itself, since only loops repay optimisation there.
  SmallVector<Function *> Parts;
  for (ArrayRef<Node *> Rest = P.Statements; !Rest.empty();) {
    size_t Count = 1, Size = Rest[0]->Size;
    while (!Rest[0]->HasLoop && Count < Rest.size() && !Rest[Count]->HasLoop &&
           Size < ScriptPartSize)
      Size += Rest[Count++]->Size;
    Parts.push_back(scriptPart(Rest.take_front(Count)));
    Rest = Rest.drop_front(Count);
  }

  Frame Main{nullptr, Function::Create(FunctionType::get(B.getInt32Ty(), false),
                                       Function::ExternalLinkage, "main", B.M)};
  enter(Main, B.getInt64(0), /*Optimise=*/false);
  start();
  for (Function *Part : Parts)
    B.CreateCall(Part);
  B.CreateRet(B.call(B.getInt32Ty(), "lox_finish", {}));
}

/// Starts the runtime, which interns every string that the program mentions.
void Codegen::start() {
  auto *LiteralTy = StructType::get(B.getPtrTy(), B.getPtrTy(), B.getInt64Ty());
  SmallVector<Constant *> Literals;
  for (auto [Text, Global] : Strings)
    Literals.push_back(ConstantStruct::get(LiteralTy, Global, B.text(Text),
                                           B.getInt64(Text.size())));
  auto *TableTy = ArrayType::get(LiteralTy, Literals.size());
  GlobalVariable *Table = B.global(TableTy, "literals");
  Table->setInitializer(ConstantArray::get(TableTy, Literals));
  B.call(B.getVoidTy(), "lox_start", {Table, B.getInt64(Literals.size())});
  B.CreateStore(B.call(B.ValueTy, "lox_clock_new", {}),
                address(nullptr, "clock"));
  B.CreateStore(B.call(B.ValueTy, "lox_dump_heap_new", {}),
                address(nullptr, "dumpHeap"));
}

Function *Codegen::scriptPart(ArrayRef<Node *> Statements) {
  Frame Part{nullptr,
             Function::Create(FunctionType::get(B.getVoidTy(), false),
                              Function::InternalLinkage, "lox.script", B.M)};
  SaveAndRestore Outer(Current, &Part);
  enter(Part, B.getInt64(0),
        Statements[0]->HasLoop && isModest(*Statements[0]));
  for (const Node *N : Statements)
    statement(*N);
  B.CreateRetVoid();
  return Part.Code;
}

void Codegen::enter(Frame &F, Value *Depth, bool Optimise) {
  // The collector walks the stack by its unwind tables.
  F.Code->setUWTableKind(UWTableKind::Default);
  F.Code->setDoesNotThrow();
  if (!Optimise) {
    F.Code->addFnAttr(Attribute::OptimizeNone);
    F.Code->addFnAttr(Attribute::NoInline);
  }
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", F.Code));
  F.Depth = B.CreateAdd(Depth, B.getInt64(1));
  F.HasStack = B.getTrue();
  if (F.Definition) {
    Value *Limit = B.CreateLoad(
        B.getPtrTy(), B.M.getOrInsertGlobal("lox_stack_limit", B.getPtrTy()));
    Value *Fits = B.CreateICmpUGT(B.CreateStackSave(), Limit);
    F.HasStack =
        B.CreateAnd(Fits, B.CreateICmpULT(Depth, B.getInt64(LOX_MAX_DEPTH)));
  }
}

FunctionType *Codegen::codeType(size_t Arity) {
  SmallVector<Type *> Parameters = {B.RefTy, B.ValueTy, B.getInt64Ty()};
  Parameters.append(Arity, B.ValueTy);
  return FunctionType::get(B.ValueTy, Parameters, false);
}

Function *Codegen::function(const Node &N) {
  ArrayRef<Node *> Parameters = ArrayRef(N.Children).drop_back();
  Frame F{&N, Function::Create(codeType(Parameters.size()),
                               Function::InternalLinkage,
                               "fun." + Twine(N.Where.Text), B.M)};
  for (auto [Index, Local] : enumerate(N.Captures))
    F.Captures[Local] = Index;
  SaveAndRestore Outer(Current, &F);
  Builder::InsertPointGuard Resume(B);
  enter(F, F.Code->getArg(DepthParameter), isModest(N));

  if (N.Implicit)
    B.CreateStore(F.Code->getArg(ReceiverParameter),
                  declare(N.Implicit, "this"));
  for (auto [Index, Parameter] : enumerate(Parameters))
    B.CreateStore(F.Code->getArg(FirstParameter + Index),
                  declare(Parameter->Local, Parameter->Where.Text));
  statement(*N.Children.back());
  returnFrom(B.immediate(LOX_NIL));
  return F.Code;
}

Value *Codegen::closure(const Node &N) {
  Value *Closure = B.call(B.RefTy, "lox_closure_new",
                          {function(N), B.text(N.Where.Text),
                           B.getInt64(N.Children.size() - 1),
                           B.getInt64(N.Captures.size())});
  for (auto [Index, Local] : enumerate(N.Captures))
    B.CreateStore(address(Local), B.field(Closure, cellOffset(Index)));
  return B.box(Closure);
}

void Codegen::classDeclaration(const Node &N) {
  Value *Slot = declare(N.Local, N.Where.Text);
  const Node *Base = N.Children[0];
  Value *Superclass = Base ? boxed(*Base) : B.immediate(0);
  Value *Class =
      B.call(B.ValueTy, "lox_class_new",
             {B.text(N.Where.Text), Superclass, where(Base ? *Base : N)});
  if (Base)
    B.CreateStore(Superclass, declare(N.Implicit, "super"));
  for (const Node *Method : drop_begin(N.Children))
    B.call(B.getVoidTy(), "lox_class_define",
           {Class, string(Method->Where.Text), closure(*Method),
            B.getInt64(Method->isInitializer())});
  B.CreateStore(Class, Slot);
}

void Codegen::returnFrom(Value *Result) {
  B.CreateRet(Current->Definition->isInitializer()
                  ? Current->Code->getArg(ReceiverParameter)
                  : Result);
}

void Codegen::statement(const Node &N) {
  auto ValueOrNil = [&] {
    return N.Children.empty() ? B.immediate(LOX_NIL) : boxed(*N.Children[0]);
  };
  switch (N.Kind) {
  case Form::Print:
    B.call(B.getVoidTy(), "lox_print", {boxed(*N.Children[0])});
    break;
  case Form::Var:
  case Form::Fun: {
    // Declared first, so that a function can capture itself.
    Value *Slot = declare(N.Local, N.Where.Text);
    B.CreateStore(ValueOrNil(), Slot);
    break;
  }
  case Form::Class:
    classDeclaration(N);
    break;
  case Form::Block:
    for (const Node *Child : N.Children)
      statement(*Child);
    break;
  case Form::If: {
    Value *Condition = B.isTruthy(expression(*N.Children[0]));
    BasicBlock *Then = B.block(), *Else = B.block();
    B.CreateCondBr(Condition, Then, Else);
    B.SetInsertPoint(Then);
    statement(*N.Children[1]);
    B.join({}, Else, [&] {
      if (N.Children.size() > 2)
        statement(*N.Children[2]);
      return Builder::Results();
    });
    break;
  }
  case Form::While: {
    BasicBlock *Test = B.block(), *Done = B.block();
    B.CreateBr(Test);
    B.SetInsertPoint(Test);
    Value *Condition = B.isTruthy(expression(*N.Children[0]));
    BasicBlock *Body = B.block();
    B.CreateCondBr(Condition, Body, Done);
    B.SetInsertPoint(Body);
    statement(*N.Children[1]);
    B.CreateBr(Test);
    B.SetInsertPoint(Done);
    break;
  }
  case Form::Return:
    returnFrom(ValueOrNil());
    B.SetInsertPoint(B.block());
    break;
  default:
    expression(N);
  }
}

/// Makes a variable's storage. Each run of a declaration makes a new cell.
Value *Codegen::declare(const Variable *Local, StringRef Name) {
  if (!Local)
    return address(nullptr, Name);
  if (Local->Captured)
    return Current->Locals[Local] = B.allocate(B.ValueTy, "Lox variable");
  BasicBlock &Entry = Current->Code->getEntryBlock();
  return Current->Locals[Local] = IRBuilder(&Entry, Entry.begin())
                                      .CreateAlloca(B.ValueTy, nullptr, Name);
}

Value *Codegen::address(const Variable *Local, StringRef Name) {
  if (!Local) {
    Constant *&Global = Globals[Name];
    if (!Global)
      Global = B.global(B.ValueTy, "var." + Name);
    return Global;
  }
  if (Value *Own = Current->Locals.lookup(Local))
    return Own;
  return B.load(B.RefTy, Current->Code->getArg(SelfParameter),
                cellOffset(Current->Captures.at(Local)));
}
