// Splits source text into tokens, and prints static errors.
#include "Syntax.h"

#include <algorithm>
#include <cstdio>

using namespace lox;
using std::string_view;

static void report(unsigned Line, const std::string &Place,
                   string_view Message) {
  std::fprintf(stderr, "[line %u] Error%s: %s\n", Line, Place.c_str(),
               std::string(Message).c_str());
}

void Program::error(unsigned Line, string_view Message) {
  Failed = true;
  report(Line, "", Message);
}

void Program::error(const Token &At, string_view Message) {
  Failed = true;
  report(At.Line,
         At.Kind == Token::End ? " at end"
                               : " at '" + std::string(At.Text) + "'",
         Message);
}

static bool isDigit(char C) { return C >= '0' && C <= '9'; }
static bool isWordPart(char C) {
  return (C >= 'a' && C <= 'z') || (C >= 'A' && C <= 'Z') || C == '_' ||
         isDigit(C);
}
static bool isOneOf(char C, string_view Set) {
  return Set.find(C) != string_view::npos;
}

static bool isKeyword(string_view Word) {
  static constexpr string_view Keywords[] = {
      "and", "class", "else",   "false", "for",  "fun",  "if",  "nil",
      "or",  "print", "return", "super", "this", "true", "var", "while"};
  return std::ranges::binary_search(Keywords, Word);
}

/// How a file was saved must not change its lines or its multi-line strings.
static void normalise(std::string &Source) {
  size_t Kept = 0;
  for (size_t I = Source.starts_with("\xEF\xBB\xBF") ? 3 : 0; I < Source.size();
       ++I)
    if (Source[I] != '\r' || Source[I + 1] != '\n')
      Source[Kept++] = Source[I] == '\r' ? '\n' : Source[I];
  Source.resize(Kept);
}

std::vector<Token> lox::scan(Program &P) {
  normalise(P.Source);
  // Looking one byte ahead is safe: a std::string ends with a zero.
  const std::string &Text = P.Source;
  std::vector<Token> Tokens;
  unsigned Line = 1;
  size_t Next = 0;
  auto SkipWhile = [&](auto Wanted) {
    while (Next < Text.size() && Wanted(Text[Next]))
      Line += Text[Next++] == '\n';
  };

  while (Next < Text.size()) {
    size_t Start = Next;
    char First = Text[Next++];
    auto Lexeme = [&] { return string_view(Text).substr(Start, Next - Start); };

    if (isOneOf(First, " \t\r\n")) {
      Line += First == '\n';
    } else if (First == '/' && Text[Next] == '/') {
      SkipWhile([](char C) { return C != '\n'; });
    } else if (isDigit(First)) {
      SkipWhile(isDigit);
      if (Text[Next] == '.' && isDigit(Text[Next + 1])) {
        ++Next;
        SkipWhile(isDigit);
      }
      Tokens.push_back({Token::Number, Lexeme(), Line});
    } else if (isWordPart(First)) {
      SkipWhile(isWordPart);
      Tokens.push_back(
          {isKeyword(Lexeme()) ? Token::Symbol : Token::Name, Lexeme(), Line});
    } else if (First == '"') {
      SkipWhile([](char C) { return C != '"'; });
      if (Next++ == Text.size())
        P.error(Line, "Unterminated string.");
      else
        Tokens.push_back({Token::String, Lexeme(), Line});
    } else if (isOneOf(First, "(){},.;+-*/!=<>")) {
      Next += isOneOf(First, "!=<>") && Text[Next] == '=';
      Tokens.push_back({Token::Symbol, Lexeme(), Line});
    } else {
      // One error for a whole UTF-8 sequence.
      SkipWhile([](char C) { return (C & 0xC0) == 0x80; });
      P.error(Line, "Unexpected character.");
    }
  }
  Tokens.push_back({Token::End, "", Line});
  return Tokens;
}
