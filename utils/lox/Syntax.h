// From source text to a tree whose names are resolved. Nothing here knows LLVM
// or the collector.
#ifndef LOX_SYNTAX_H
#define LOX_SYNTAX_H

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace lox {

/// Every phase recurses on the tree, so its height is bounded.
constexpr unsigned MaxNesting = 2000;
/// Keeps any one frame far smaller than the stack's reserve.
constexpr unsigned MaxLocals = 16384;
constexpr unsigned MaxArguments = 255;
constexpr size_t MaxSourceBytes = 16 << 20;

struct Token {
  /// A symbol is a keyword or punctuation, and is told apart by its text.
  enum { Symbol, Name, Number, String, End } Kind;
  std::string_view Text;
  unsigned Line;

  bool is(std::string_view Spelling) const {
    return Kind == Symbol && Text == Spelling;
  }
};

enum class Form {
  // Expressions, and their children.
  Literal,
  Name,     // also `this`, and `super` as the name of the superclass
  Assign,   // value
  Group,    // inner
  Unary,    // operand
  Binary,   // left, right
  Logical,  // left, right
  Call,     // callee, arguments...
  Get,      // object
  Set,      // object, value
  Super,    // `super`, `this`
  Function, // parameters..., body
  // Statements. Any expression is one too.
  Print,  // value
  Var,    // [value]
  Fun,    // function
  Class,  // superclass or null, methods...
  Block,  // statements...
  If,     // condition, then, [else]
  While,  // condition, body
  Return, // [value]
};

struct Node;

/// A local variable. Globals are found by name, when the program runs.
struct Variable {
  const Node *Owner;
  bool Ready = false;
  bool Captured = false;
};

struct Node {
  Form Kind;
  Token Where;
  std::vector<Node *> Children;
  unsigned Height = 1;
  size_t Size = 1;
  bool HasLoop = false;

  // The resolver fills in the rest.
  /// The local that this node declares or uses, or null for a global.
  Variable *Local = nullptr;
  /// A method's `this`, or a subclass's `super`.
  Variable *Implicit = nullptr;
  /// What a function uses of the functions around it.
  std::vector<Variable *> Captures = {};

  bool isInitializer() const { return Implicit && Where.Text == "init"; }
};

struct Program {
  std::string Source;
  std::deque<Node> Nodes;
  std::deque<Variable> Variables;
  std::vector<Node *> Statements;
  bool Failed = false;

  void error(unsigned Line, std::string_view Message);
  void error(const Token &At, std::string_view Message);
};

std::vector<Token> scan(Program &P);
void parse(Program &P, const std::vector<Token> &Tokens);
void resolve(Program &P);

} // namespace lox

#endif
