// Reduces terms of the combinators S, K and I, in place.
#include "subject.h"

typedef struct Term SP_GC *Node;
struct Term {
  Node function, argument;
  long letter;
};

static Node apply(Node function, Node argument) {
  Node made = SP_NEW(struct Term);
  made->function = function, made->argument = argument;
  return made;
}

static Node parse(const char **text) {
  Node whole = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): the comma orders them
  for (char c; (c = **text) && (++*text, c != ')');) {
    Node part = c == '(' ? parse(text) : apply(0, 0);
    if (c != '(')
      part->letter = (unsigned char)c;
    whole = whole ? apply(whole, part) : part;
  }
  return whole;
}

static int is_call(Node term, char letter, int arguments) {
  for (; arguments && term->function; arguments--)
    term = term->function;
  return !arguments && term->letter == letter;
}

static int step(Node term) {
  if (is_call(term, 'I', 1)) {
    *term = *term->argument;
  } else if (is_call(term, 'K', 2)) {
    *term = *term->function->argument;
  } else if (is_call(term, 'S', 3)) {
    Node z = term->argument, y = term->function->argument;
    term->function = apply(term->function->function->argument, z);
    term->argument = apply(y, z);
  } else {
    return term->function && (step(term->function) || step(term->argument));
  }
  return 1;
}

static void show(Node term) {
  if (!term->function) {
    putchar((int)term->letter);
    return;
  }
  show(term->function);
  putchar('(');
  show(term->argument);
  putchar(')');
}

#define TWO "(S(S(KS)K)I)"

int main(void) {
  const char *programs[] = {"SKKx", "S(K(SI))Kxy", TWO TWO "fx",
                            "S(S(KS)K)" TWO TWO "fx"};
  for (int i = 0; i < 4; i++) {
    Node term = parse(&programs[i]);
    while (step(term)) {
    }
    show(term);
    putchar('\n');
  }
}
