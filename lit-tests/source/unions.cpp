// Templates are checked as instantiated, and a library's union where it is used.
// RUN: seedpoint c++ -std=c++17 %verify %s
#include "case.h"
#include <optional>
#include <variant>

template <class T> struct Either {
  union { // expected-error {{union mixes}}
    T Value;
    long Error;
  };
};
Either<double> Harmless;
Either<Ref> Refused;

long local(Ref P) {
  std::optional<Ref> Maybe = P;
  std::variant<long, Ref> Mixed; // expected-error {{a union that mixes}}
  return (*Maybe)->v;
}

// Its initialiser names the empty member, so IR shows no slot.
std::optional<Ref> Global; // expected-error {{a union that mixes}}
