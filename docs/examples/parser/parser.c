/* Reads S-expressions and prints them back, one a line. As in C, adjacent
 * string literals are joined. The native helper that joins them has a rooting
 * bug, which a plain run almost never meets. -DFIXED mends it.
 *
 *   seedpoint cc -g -O2 parser.c -o parser
 *   seedpoint sweep -- ./parser input.txt */
#include <ctype.h>
#include <seedpoint/gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Text SP_GC *Text;
struct Text {
  size_t Size;
  char Bytes[];
};

typedef struct Node SP_GC *Node;
struct Node {
  enum { Symbol, String, List } Kind;
  Text Spelling;
  Node First, Next;
};

static FILE *Source;

/* Hand-managed, as a binding to a C library would be. */
SP_NATIVE static Text join(Text Left, Text Right) {
#ifdef FIXED
  sp_handle KeptLeft = sp_handle_new(Left), KeptRight = sp_handle_new(Right);
#endif
  size_t Size = Left->Size + Right->Size;
  Text Both = SP_NEW_FLEX(struct Text, Size); /* May move Left and Right. */
#ifdef FIXED
  Left = sp_handle_get(KeptLeft), Right = sp_handle_get(KeptRight);
  sp_handle_free(KeptLeft), sp_handle_free(KeptRight);
#endif
  char *Into = sp_raw(Both->Bytes);
  memcpy(Into, sp_raw(Left->Bytes), Left->Size);
  memcpy(Into + Left->Size, sp_raw(Right->Bytes), Right->Size);
  Both->Size = Size;
  return Both;
}

static _Noreturn void reject(const char *Reason) {
  fprintf(stderr, "parser: %s\n", Reason);
  exit(1);
}

static int peek(void) {
  int C = getc(Source);
  while (isspace(C))
    C = getc(Source);
  return ungetc(C, Source);
}

static Text readUntil(const char *Stops) {
  char Buffer[256];
  size_t Size = 0;
  int C = getc(Source);
  for (; C != EOF && !strchr(Stops, C); C = getc(Source)) {
    if (Size == sizeof Buffer)
      reject("a token is too long");
    Buffer[Size++] = (char)C;
  }
  ungetc(C, Source);
  Text Token = SP_NEW_FLEX(struct Text, Size);
  Token->Size = Size;
  memcpy(sp_raw(Token->Bytes), Buffer, Size);
  return Token;
}

static Text readLiteral(void) {
  getc(Source);
  Text Contents = readUntil("\"");
  if (getc(Source) != '"')
    reject("a string is not closed");
  return Contents;
}

static Node parse(void) {
  Node Result = SP_NEW(struct Node);
  if (peek() == '(') {
    getc(Source);
    Result->Kind = List;
    for (Node Last = NULL; peek() != ')';) {
      Node Item = parse();
      if (Last)
        Last->Next = Item;
      else
        Result->First = Item;
      Last = Item;
    }
    getc(Source);
  } else if (peek() == '"') {
    Result->Kind = String;
    Result->Spelling = readLiteral();
    while (peek() == '"') {
      Text More = readLiteral();
      Result->Spelling = join(Result->Spelling, More);
    }
  } else {
    Result->Spelling = readUntil("()\" \t\r\n");
    if (Result->Spelling->Size == 0)
      reject("expected an expression");
  }
  return Result;
}

static void print(Node Tree) {
  if (Tree->Kind == List) {
    putchar('(');
    for (Node Item = Tree->First; Item; Item = Item->Next) {
      print(Item);
      fputs(Item->Next ? " " : "", stdout);
    }
    putchar(')');
    return;
  }
  fputs(Tree->Kind == String ? "\"" : "", stdout);
  for (size_t I = 0; I < Tree->Spelling->Size; I++)
    putchar(Tree->Spelling->Bytes[I]);
  fputs(Tree->Kind == String ? "\"" : "", stdout);
}

int main(int Argc, char **Argv) {
  Source = Argc == 2 ? fopen(Argv[1], "r") : NULL;
  if (!Source)
    reject("give the name of one readable file");
  while (peek() != EOF) {
    print(parse());
    putchar('\n');
  }
  return 0;
}
