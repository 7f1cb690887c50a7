// A scanner excuses the containers that it can reach, however it gets to them.
// RUN: seedpoint c++ -std=c++20 %verify %s
#include "case.h"
#include <vector>

struct Frame {
  Ref Callee;
};

class Machine {
public:
  Machine() {
    sp_scanner_add(
        [](sp_tracer *Tracer, void *Context) {
          auto *Self = static_cast<Machine *>(Context);
          for (Frame *Each : Self->Frames)
            sp_trace_ref(Tracer, &Each->Callee);
          Self->forEachRoot([&](Ref &Root) { sp_trace_ref(Tracer, &Root); });
          for (Ref &Root : Self->constants())
            sp_trace_ref(Tracer, &Root);
        },
        this);
  }

  void call(Ref Callee) {
    Frame *New = new Frame{Callee};
    Frames.push_back(New);
    Stack.push_back(Callee);
    Constants.push_back(Callee);
    Forgotten.push_back(Callee);
    if (Forgotten[0] != Forgotten.back())
      throw Frame{Callee}; // expected-error {{an exception object}}
  }

private:
  template <class Function> void forEachRoot(Function Visit) {
    for (Ref &Root : Stack)
      Visit(Root);
  }
  std::vector<Ref> &constants() { return Constants; }

  std::vector<Frame *> Frames;
  std::vector<Ref> Stack, Constants;
  std::vector<Ref> Forgotten; // expected-error {{this container's storage}}
};
