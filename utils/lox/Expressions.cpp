// Emits expressions. The common case of each is inline, and the rest is a call
// to the runtime. Operands stay in SSA values across calls that may collect.
#include "Codegen.h"

#include "llvm/ADT/StringSwitch.h"

using namespace lox;
using namespace llvm;
using Results = Builder::Results;

Value *Codegen::where(const Node &N) {
  const Node *F = Current->Definition;
  return B.text("[line " + Twine(N.Where.Line) + "] in " +
                (F ? std::string(F->Where.Text) + "()" : "script"));
}

Value *Codegen::string(StringRef Text) {
  Constant *&Global = Strings[Text];
  if (!Global)
    Global = B.global(B.ValueTy, "string");
  return B.CreateLoad(B.ValueTy, Global);
}

void Codegen::check(Value *Condition, const Node &N, const Twine &Message) {
  if (Condition != B.getTrue())
    B.require(Condition, B.failure(where(N), Message));
}

Value *Codegen::expression(const Node &N) {
  switch (N.Kind) {
  case Form::Literal:
    return literal(N.Where);
  case Form::Name:
  case Form::Assign:
    return variable(N);
  case Form::Group:
    return expression(*N.Children[0]);
  case Form::Unary: {
    Value *Operand = expression(*N.Children[0]);
    if (N.Where.is("!"))
      return B.CreateNot(B.isTruthy(Operand));
    check(B.isNumber(Operand), N, "Operand must be a number.");
    return B.CreateFNeg(B.toNumber(Operand));
  }
  case Form::Binary:
    return binary(N);
  case Form::Logical:
    return logical(N);
  case Form::Call:
    return call(N);
  case Form::Get:
    return get(N, boxed(*N.Children[0]), /*AsCallee=*/false);
  case Form::Set:
    return set(N);
  case Form::Super:
    return B.call(B.ValueTy, "lox_method_bind",
                  {superMethod(N), boxed(*N.Children[1])});
  case Form::Function:
    return closure(N);
  default:
    llvm_unreachable("a statement where the grammar has an expression");
  }
}

Value *Codegen::literal(const Token &T) {
  if (T.Kind == Token::Number)
    return ConstantFP::get(B.getDoubleTy(),
                           std::strtod(std::string(T.Text).c_str(), nullptr));
  if (T.Kind == Token::String)
    return string(T.Text.substr(1, T.Text.size() - 2));
  return T.is("nil") ? B.immediate(LOX_NIL) : B.getInt1(T.is("true"));
}

Value *Codegen::variable(const Node &N) {
  Value *Assigned = N.Children.empty() ? nullptr : expression(*N.Children[0]);
  Value *Slot = address(N.Local, N.Where.Text);
  Value *Old = B.CreateLoad(B.ValueTy, Slot);
  if (!N.Local)
    check(B.CreateIsNotNull(Old), N,
          "Undefined variable '" + Twine(N.Where.Text) + "'.");
  if (!Assigned)
    return Old;
  B.CreateStore(B.box(Assigned), Slot);
  return Assigned;
}

Value *Codegen::binary(const Node &N) {
  Value *Left = expression(*N.Children[0]);
  Value *Right = expression(*N.Children[1]);
  StringRef Op = N.Where.Text;
  if (Op == "==")
    return B.areEqual(Left, Right);
  if (Op == "!=")
    return B.CreateNot(B.areEqual(Left, Right));

  Value *X = B.toNumber(Left), *Y = B.toNumber(Right);
  if (Op == "+" && Left->getType() == B.ValueTy &&
      Right->getType() == B.ValueTy) {
    BasicBlock *Slow = B.block();
    B.require(B.isNumber(Left), Slow);
    B.require(B.isNumber(Right), Slow);
    return B.join({B.box(B.CreateFAdd(X, Y))}, Slow, [&]() -> Results {
      return {B.call(B.ValueTy, "lox_string_add", {Left, Right, where(N)})};
    })[0];
  }

  for (Value *Operand : {Left, Right})
    check(B.isNumber(Operand), N,
          Op == "+" ? "Operands must be two numbers or two strings."
                    : "Operands must be numbers.");
  if (Op[0] == '<')
    return Op == "<" ? B.CreateFCmpOLT(X, Y) : B.CreateFCmpOLE(X, Y);
  if (Op[0] == '>')
    return Op == ">" ? B.CreateFCmpOGT(X, Y) : B.CreateFCmpOGE(X, Y);
  return B.CreateBinOp(StringSwitch<Instruction::BinaryOps>(Op)
                           .Case("+", Instruction::FAdd)
                           .Case("-", Instruction::FSub)
                           .Case("*", Instruction::FMul)
                           .Default(Instruction::FDiv),
                       X, Y);
}

Value *Codegen::logical(const Node &N) {
  Value *Left = expression(*N.Children[0]);
  Value *Truthy = B.isTruthy(Left);
  BasicBlock *Decided = B.block(), *Undecided = B.block();
  B.CreateCondBr(N.Where.is("or") ? Truthy : B.CreateNot(Truthy), Decided,
                 Undecided);
  B.SetInsertPoint(Decided);
  return B.join({B.box(Left)}, Undecided,
                [&]() -> Results { return {boxed(*N.Children[1])}; })[0];
}

Value *Codegen::call(const Node &N) {
  // A method that is called at once is never bound.
  const Node &Target = *N.Children[0];
  Value *Callee, *Receiver = B.immediate(LOX_NIL);
  if (Target.Kind == Form::Get) {
    Receiver = boxed(*Target.Children[0]);
    Callee = get(Target, Receiver, /*AsCallee=*/true);
  } else if (Target.Kind == Form::Super) {
    Receiver = boxed(*Target.Children[1]);
    Callee = superMethod(Target);
  } else {
    Callee = boxed(Target);
  }
  SmallVector<Value *> Arguments;
  for (const Node *Argument : drop_begin(N.Children))
    Arguments.push_back(boxed(*Argument));
  size_t Arity = Arguments.size();

  check(Current->HasStack, N, "Stack overflow.");
  BasicBlock *Slow = B.block();
  Value *Closure = B.requireKind(Callee, LOX_CLOSURE + Arity, Slow);
  Results Hidden = B.join({Closure, Receiver}, Slow, [&]() -> Results {
    return {B.call(B.RefTy, "lox_call_target",
                   {Callee, B.getInt64(Arity), where(N)}),
            B.call(B.ValueTy, "lox_call_receiver", {Callee})};
  });
  Arguments.insert(Arguments.begin(), {Hidden[0], Hidden[1], Current->Depth});
  return B.CreateCall(
      codeType(Arity),
      B.load(B.getPtrTy(), Hidden[0], offsetof(LoxClosure, Code)), Arguments);
}

Value *Codegen::superMethod(const Node &N) {
  return B.call(B.ValueTy, "lox_class_method",
                {boxed(*N.Children[0]), string(N.Where.Text), where(N)});
}

/// Goes on if Object is an instance of the shape that this access last saw.
Codegen::Access Codegen::access(const Node &N, Value *Object) {
  Value *Instance =
      N.Children[0]->Kind == Form::Name && N.Children[0]->Where.is("this")
          ? B.toRef(Object)
          : B.requireKind(
                Object, LOX_INSTANCE,
                B.failure(where(N), N.Kind == Form::Set
                                        ? "Only instances have fields."
                                        : "Only instances have properties."));
  // A LoxCache. Its type is how the plugin knows which words are roots.
  Value *Cache = B.global(
      StructType::get(B.RefTy, B.RefTy, B.ValueTy, B.getInt64Ty()), "cache");
  Value *Shape = B.load(B.RefTy, Instance, offsetof(LoxInstance, Shape));
  Value *Seen = B.load(B.RefTy, Cache, offsetof(LoxCache, Shape));
  BasicBlock *Miss = B.block();
  B.require(B.CreateICmpEQ(Shape, Seen), Miss);
  return {Instance, Cache, Miss};
}

Value *Codegen::cachedField(const Access &A) {
  Value *Fields = B.load(B.RefTy, A.Instance, offsetof(LoxInstance, Fields));
  return B.CreateInBoundsGEP(
      B.ValueTy, Fields,
      B.load(B.getInt64Ty(), A.Cache, offsetof(LoxCache, Index)));
}

Value *Codegen::get(const Node &N, Value *Object, bool AsCallee) {
  Access A = access(N, Object);
  Value *Hit = AsCallee ? B.load(B.ValueTy, A.Cache, offsetof(LoxCache, Method))
                        : B.CreateLoad(B.ValueTy, cachedField(A));
  return B.join({Hit}, A.Miss, [&]() -> Results {
    return {B.call(B.ValueTy,
                   AsCallee ? "lox_property_callee" : "lox_property_get",
                   {A.Instance, string(N.Where.Text), A.Cache, where(N)})};
  })[0];
}

Value *Codegen::set(const Node &N) {
  Value *Object = boxed(*N.Children[0]);
  Value *Stored = boxed(*N.Children[1]);
  Access A = access(N, Object);
  // Plain stores: the plugin adds their write barriers.
  B.CreateStore(Stored, cachedField(A));
  Value *Shape = B.load(B.RefTy, A.Cache, offsetof(LoxCache, ShapeAfterSet));
  B.CreateStore(Shape, B.field(A.Instance, offsetof(LoxInstance, Shape)));
  B.join({}, A.Miss, [&] {
    B.call(B.getVoidTy(), "lox_property_set",
           {A.Instance, string(N.Where.Text), A.Cache, Stored});
    return Results();
  });
  return Stored;
}
