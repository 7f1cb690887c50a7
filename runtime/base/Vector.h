// A growing array on its own pages. A collection may start inside malloc's
// caller or a signal handler, so the runtime keeps clear of malloc.
#ifndef SEEDPOINT_BASE_VECTOR_H
#define SEEDPOINT_BASE_VECTOR_H

#include "base/Pages.h"
#include "base/Print.h"

namespace seedpoint {

/// For types that move as bytes. It has no destructor, so that a global one
/// outlives every exit handler: call release.
template <class T> class Vector {
public:
  size_t size() const { return Size; }
  bool empty() const { return Size == 0; }
  T *begin() const { return Items; }
  T *end() const { return Items + Size; }
  T &operator[](size_t Index) const {
    SP_ASSERT(Index < Size);
    return Items[Index];
  }
  T &back() const { return (*this)[Size - 1]; }

  void push(T Item) {
    if (Size == Capacity) [[unlikely]]
      grow(Size + 1);
    Items[Size++] = Item;
  }
  T pop() {
    SP_ASSERT(Size);
    return Items[--Size];
  }
  void clear() { Size = 0; }

  /// Keeps, in order, the items for which Keep is true. It may change them.
  template <class Function> void filter(Function Keep) {
    size_t Kept = 0;
    for (T &Item : *this)
      if (Keep(Item))
        Items[Kept++] = Item;
    Size = Kept;
  }

  /// Like clear, but gives back the memory if there is much.
  void shrink() {
    Size = 0;
    if (Capacity * sizeof(T) > size_t(1) << 20)
      release();
  }

  /// New items are zero only if the vector was never this long.
  void resize(size_t NewSize) {
    if (NewSize > Capacity)
      grow(NewSize);
    Size = NewSize;
  }

  void release() {
    if (Items)
      unmapPages(Items, Capacity * sizeof(T));
    *this = {};
  }

private:
  [[gnu::noinline]] void grow(size_t Needed) {
    size_t Wanted = Capacity ? 2 * Capacity : 4096 / sizeof(T);
    if (Wanted < Needed)
      Wanted = Needed;
    size_t Bytes = Wanted * sizeof(T);
    void *Pages = Items ? remapPages(Items, Capacity * sizeof(T), Bytes)
                        : mapPages(Bytes);
    SP_CHECK(Pages, "out of memory for a table of %zu bytes", Bytes);
    Items = static_cast<T *>(Pages);
    Capacity = Wanted;
  }

  T *Items = nullptr;
  size_t Size = 0;
  size_t Capacity = 0;
};

} // namespace seedpoint

#endif
