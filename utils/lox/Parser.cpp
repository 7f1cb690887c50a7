// Recursive descent, with precedence climbing for the binary operators.
#include "Syntax.h"

#include <algorithm>

using namespace lox;
using std::string;
using std::string_view;

namespace {

/// Abandons one declaration, after its error has been printed.
struct SyntaxError {};
/// Abandons the file.
struct TooDeep {
  Token Where;
};

/// How tightly a binary operator binds, or 0 for any other token.
unsigned precedence(const Token &T) {
  static constexpr std::pair<string_view, unsigned> Operators[] = {
      {"or", 1}, {"and", 2}, {"==", 3}, {"!=", 3}, {"<", 4}, {"<=", 4},
      {">", 4},  {">=", 4},  {"+", 5},  {"-", 5},  {"*", 6}, {"/", 6}};
  for (auto [Spelling, Level] : Operators)
    if (T.is(Spelling))
      return Level;
  return 0;
}

class Parser {
public:
  Parser(Program &P, const Token *First) : P(P), Next(First) {}

  /// Parses up to the end of the file, or of the block.
  std::vector<Node *> declarations(bool InBlock) {
    std::vector<Node *> List;
    while (!atEnd() && !(InBlock && Next->is("}"))) {
      try {
        List.push_back(declaration());
      } catch (SyntaxError) {
        skipToStatement();
      }
    }
    return List;
  }

private:
  Program &P;
  const Token *Next;
  unsigned Depth = 0;

  /// Bounds the parser's own recursion, which comes before any node exists.
  struct Nested {
    Parser &Outer;
    explicit Nested(Parser &Outer) : Outer(Outer) {
      if (++Outer.Depth > MaxNesting)
        throw TooDeep{*Outer.Next};
    }
    ~Nested() { --Outer.Depth; }
  };

  Node *make(Form Kind, const Token &Where, std::vector<Node *> Children = {}) {
    Node &N = P.Nodes.emplace_back(Node{Kind, Where, std::move(Children)});
    N.HasLoop = Kind == Form::While;
    for (const Node *Child : N.Children) {
      if (!Child)
        continue;
      N.Height = std::max(N.Height, Child->Height + 1);
      // A function is compiled apart from the code around it.
      if (Child->Kind != Form::Function) {
        N.Size += Child->Size;
        N.HasLoop |= Child->HasLoop;
      }
    }
    if (N.Height > MaxNesting)
      throw TooDeep{Where};
    return &N;
  }

  bool atEnd() const { return Next->Kind == Token::End; }
  const Token &previous() const { return Next[-1]; }

  bool accept(string_view Symbol) {
    bool Found = Next->is(Symbol);
    Next += Found;
    return Found;
  }

  [[noreturn]] void expected(const string &What) {
    P.error(*Next, "Expect " + What + ".");
    throw SyntaxError();
  }

  const Token &expect(const string &Symbol, const string &Place) {
    if (!accept(Symbol))
      expected("'" + Symbol + "' " + Place);
    return previous();
  }

  const Token &name(const string &What) {
    if (Next->Kind != Token::Name)
      expected(What);
    return *Next++;
  }

  void skipToStatement() {
    static constexpr string_view Starts[] = {
        "class", "fun", "var", "for", "if", "while", "print", "return"};
    while (!atEnd()) {
      ++Next;
      if (previous().is(";") ||
          std::ranges::any_of(Starts, [&](auto S) { return Next->is(S); }))
        return;
    }
  }

  /// Parses `item, item, ... )` onto the end of List.
  template <class ParseItem>
  void listInto(std::vector<Node *> &List, const string &What, ParseItem Item) {
    unsigned Count = 0;
    if (!Next->is(")")) {
      do {
        if (Count++ == MaxArguments)
          P.error(*Next, "Can't have more than " +
                             std::to_string(MaxArguments) + " " + What + ".");
        List.push_back(Item());
      } while (accept(","));
    }
    expect(")", "after " + What);
  }

  Node *declaration() {
    if (accept("class"))
      return classDeclaration();
    if (accept("var"))
      return varDeclaration();
    if (!accept("fun"))
      return statement();
    Node *Function = function("function");
    return make(Form::Fun, Function->Where, {Function});
  }

  Node *classDeclaration() {
    const Token &Name = name("class name");
    std::vector<Node *> Parts = {
        accept("<") ? make(Form::Name, name("superclass name")) : nullptr};
    expect("{", "before class body");
    while (!atEnd() && !Next->is("}"))
      Parts.push_back(function("method"));
    expect("}", "after class body");
    return make(Form::Class, Name, std::move(Parts));
  }

  Node *varDeclaration() {
    const Token &Name = name("variable name");
    std::vector<Node *> Value;
    if (accept("="))
      Value.push_back(expression());
    expect(";", "after variable declaration");
    return make(Form::Var, Name, std::move(Value));
  }

  Node *function(const string &What) {
    Nested Level(*this);
    const Token &Name = name(What + " name");
    expect("(", "after " + What + " name");
    std::vector<Node *> Parts;
    listInto(Parts, "parameters",
             [&] { return make(Form::Var, name("parameter name")); });
    expect("{", "before " + What + " body");
    Parts.push_back(block());
    return make(Form::Function, Name, std::move(Parts));
  }

  Node *block() {
    const Token &Brace = previous();
    std::vector<Node *> Statements = declarations(/*InBlock=*/true);
    expect("}", "after block");
    return make(Form::Block, Brace, std::move(Statements));
  }

  Node *statement() {
    Nested Level(*this);
    const Token &First = *Next;
    if (accept("{"))
      return block();
    if (accept("for"))
      return forStatement();
    if (accept("print"))
      return make(Form::Print, First, {expressionThen(";", "after value")});
    if (accept("return")) {
      if (accept(";"))
        return make(Form::Return, First);
      return make(Form::Return, First,
                  {expressionThen(";", "after return value")});
    }
    if (accept("while")) {
      expect("(", "after 'while'");
      Node *Condition = expressionThen(")", "after condition");
      return make(Form::While, First, {Condition, statement()});
    }
    if (accept("if")) {
      expect("(", "after 'if'");
      std::vector<Node *> Parts = {expressionThen(")", "after if condition")};
      Parts.push_back(statement());
      if (accept("else"))
        Parts.push_back(statement());
      return make(Form::If, First, std::move(Parts));
    }
    return expressionThen(";", "after expression");
  }

  /// `for (a; b; c) d` is `{ a; while (b) { d; c; } }`.
  Node *forStatement() {
    const Token &For = previous();
    expect("(", "after 'for'");
    Node *Start = accept(";")     ? make(Form::Block, For)
                  : accept("var") ? varDeclaration()
                                  : expressionThen(";", "after expression");
    Node *Condition =
        accept(";") ? make(Form::Literal, {Token::Symbol, "true", For.Line})
                    : expressionThen(";", "after loop condition");
    Node *Step = accept(")") ? make(Form::Block, For)
                             : expressionThen(")", "after for clauses");
    Node *Body = make(Form::Block, For, {statement(), Step});
    return make(Form::Block, For,
                {Start, make(Form::While, For, {Condition, Body})});
  }

  Node *expressionThen(const string &Symbol, const string &Place) {
    Node *Value = expression();
    expect(Symbol, Place);
    return Value;
  }

  Node *expression() {
    Nested Level(*this);
    Node *Target = binary(1);
    if (!accept("="))
      return Target;
    const Token &Equals = previous();
    Node *Value = expression();
    if (Target->Kind == Form::Get)
      return make(Form::Set, Target->Where, {Target->Children[0], Value});
    if (Target->Kind == Form::Name && Target->Where.Kind == Token::Name)
      return make(Form::Assign, Target->Where, {Value});
    P.error(Equals, "Invalid assignment target.");
    return Target;
  }

  Node *binary(unsigned Loosest) {
    Node *Left = unary();
    while (precedence(*Next) >= Loosest) {
      const Token &Op = *Next++;
      Nested Level(*this);
      Left = make(Op.is("and") || Op.is("or") ? Form::Logical : Form::Binary,
                  Op, {Left, binary(precedence(Op) + 1)});
    }
    return Left;
  }

  Node *unary() {
    const Token &Op = *Next;
    if (accept("!") || accept("-")) {
      Nested Level(*this);
      return make(Form::Unary, Op, {unary()});
    }
    for (Node *Value = primary();;) {
      if (accept(".")) {
        Value = make(Form::Get, name("property name after '.'"), {Value});
      } else if (accept("(")) {
        std::vector<Node *> Parts = {Value};
        listInto(Parts, "arguments", [&] { return expression(); });
        Value = make(Form::Call, previous(), std::move(Parts));
      } else {
        return Value;
      }
    }
  }

  Node *primary() {
    const Token &First = *Next;
    if (First.Kind == Token::Number || First.Kind == Token::String ||
        First.is("true") || First.is("false") || First.is("nil"))
      return make(Form::Literal, *Next++);
    if (First.Kind == Token::Name || First.is("this"))
      return make(Form::Name, *Next++);
    if (accept("("))
      return make(Form::Group, First,
                  {expressionThen(")", "after expression")});
    if (!accept("super"))
      expected("expression");
    expect(".", "after 'super'");
    return make(Form::Super, name("superclass method name"),
                {make(Form::Name, First),
                 make(Form::Name, {Token::Symbol, "this", First.Line})});
  }
};

} // namespace

void lox::parse(Program &P, const std::vector<Token> &Tokens) {
  try {
    P.Statements = Parser(P, Tokens.data()).declarations(/*InBlock=*/false);
  } catch (const TooDeep &Error) {
    P.error(Error.Where, "Can't nest more than " + std::to_string(MaxNesting) +
                             " levels deep.");
  }
}
