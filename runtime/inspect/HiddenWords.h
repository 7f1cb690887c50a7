// Exposes missing barriers in unions.
//
// Storing a number in a union needs no barrier, and a number may have the bits
// of any address. So the verifier cannot report a word that changed with no
// barrier. Instead the collection is kept from seeing that word, as it would be
// at the worst. A number comes to no harm. A reference goes stale, and is
// reported when it is used.
#ifndef SEEDPOINT_INSPECT_HIDDENWORDS_H
#define SEEDPOINT_INSPECT_HIDDENWORDS_H

#include "threads/AllRoots.h"

namespace seedpoint::detect {

/// The world is stopped from the first hide until restore.
class HiddenWords {
public:
  constexpr explicit HiddenWords(ProcessRoots &Roots)
      : Holders(Roots.FollowedByDetectors) {}

  /// Clears a word of an object.
  void hide(Ref Holder, uintptr_t Address) {
    Holders.push(Holder.address());
    Words.push({Address - Holder.address(), *wordAt(Address)});
    *wordAt(Address) = 0;
  }

  /// Puts each word back, wherever its object now is.
  void restore() {
    while (!Words.empty()) {
      auto [Offset, Bits] = Words.pop();
      *wordAt(Holders.pop() + Offset) = Bits;
    }
  }

private:
  struct Word {
    uintptr_t Offset, Bits;
  };
  Vector<uintptr_t> &Holders;
  Vector<Word> Words;
};

} // namespace seedpoint::detect

#endif
