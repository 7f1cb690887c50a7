// Standard containers whose elements may hold references.
//
// A container keeps plain pointers to its storage, so each block of that is an
// anchored object. The blocks are linked in a ring, and the allocator, which is
// part of the container, holds a reference to the ring. So the elements are
// traced exactly when the container is, and a cycle through one is collected.
#ifndef SEEDPOINT_CONTAINERS_HPP
#define SEEDPOINT_CONTAINERS_HPP

// It takes offsets in the library's nodes, and has arrays of no length.
#pragma clang system_header

#include <seedpoint/objects.hpp>

#include <deque>
#include <list>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace seedpoint {
namespace detail {

/// The head of a ring, or of a block in one.
struct ContainerLink {
  ContainerLink SP_GC *Previous, *Next, *Ring;
  /// In the ring's head. Two containers may share one, on different threads.
  bool Locked;
};
using LinkRef = ContainerLink SP_GC *;

inline LinkRef newRing() {
  LinkRef Ring = SP_NEW(ContainerLink);
  return Ring->Previous = Ring->Next = Ring;
}

inline void lockRing(LinkRef Ring) {
  while (__atomic_exchange_n(&Ring->Locked, true, __ATOMIC_ACQUIRE)) {
  }
}

inline void linkBlock(LinkRef Block, LinkRef Ring) {
  Block->Ring = Block->Previous = Ring;
  lockRing(Ring);
  Block->Next = Ring->Next;
  Ring->Next->Previous = Block;
  Ring->Next = Block;
  __atomic_store_n(&Ring->Locked, false, __ATOMIC_RELEASE);
}

inline void unlinkBlock(LinkRef Block) {
  lockRing(Block->Ring);
  Block->Previous->Next = Block->Next;
  Block->Next->Previous = Block->Previous;
  __atomic_store_n(&Block->Ring->Locked, false, __ATOMIC_RELEASE);
  // A dead block that is old must not keep its young neighbours.
  Block->Previous = Block->Next = Block->Ring = nullptr;
  sp_unanchor(Block);
}

template <class Element> struct ContainerStorage {
  ContainerLink Link;
  Element Elements[0];
};

/// A type that shows where the references in a T are. libstdc++ declares the
/// Value in a node as plain bytes.
template <class T, class Value, class = void> struct Layout {
  using Type = T;
};
template <class T, class Value>
struct Layout<T, Value,
              std::enable_if_t<!std::is_same_v<T, Value> &&
                               sizeof(T::_M_storage) == sizeof(Value)>> {
  static constexpr size_t Offset = __builtin_offsetof(T, _M_storage);
  struct alignas(T) Type {
    char Before[Offset];
    Value Held;
    char After[sizeof(T) - Offset - sizeof(Value)];
  };
};

} // namespace detail

/// Value is the container's element type, which rebinding keeps.
template <class T, class Value = T> class Allocator {
public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class U> struct rebind {
    using other = Allocator<U, Value>;
  };

  Allocator() : Ring(detail::newRing()) { stayInMemory(); }
  Allocator(const Allocator &Other) noexcept { share(Other); }
  template <class U> Allocator(const Allocator<U, Value> &Other) noexcept {
    share(Other);
  }
  Allocator(Allocator &&Other) noexcept { *this = std::move(Other); }
  Allocator &operator=(const Allocator &) = default;

  /// A container that was moved from starts a new ring, or it would keep alive
  /// all that was ever moved out of it.
  Allocator &operator=(Allocator &&Other) noexcept {
    if (this != &Other) {
      share(Other);
      Other.Ring = detail::newRing();
      Other.FormerRing = Ring;
    }
    return *this;
  }
  Allocator select_on_container_copy_construction() const { return {}; }

  T *allocate(size_t Count) {
    using Storage =
        detail::ContainerStorage<typename detail::Layout<T, Value>::Type>;
    sp_ref Block = sp_alloc(SP_CLASS_TYPE_(Storage, SP_SHAPE_FLEX), Count);
    detail::linkBlock((detail::LinkRef)Block, Ring);
    return reinterpret_cast<T *>(static_cast<char *>(sp_anchor(Block)) +
                                 headBytes());
  }
  void deallocate(T *Elements, size_t) noexcept {
    detail::unlinkBlock((detail::LinkRef)((char *)Elements - headBytes()));
  }
  /// An element that is gone must keep nothing alive.
  template <class U> void destroy(U *Element) noexcept {
    Element->~U();
    __builtin_memset((void *)Element, 0, sizeof(U));
  }

  template <class U> bool operator==(const Allocator<U, Value> &Other) const {
    return Ring == Other.Ring;
  }
  template <class U> bool operator!=(const Allocator<U, Value> &Other) const {
    return Ring != Other.Ring;
  }

private:
  template <class, class> friend class Allocator;

  static constexpr size_t headBytes() {
    return alignof(T) > sizeof(detail::ContainerLink)
               ? alignof(T)
               : sizeof(detail::ContainerLink);
  }

  template <class U> void share(const Allocator<U, Value> &Other) {
    Ring = Other.Ring;
    FormerRing = Other.FormerRing;
    stayInMemory();
  }

  /// Reading a container makes no use of its ring, which would die early if it
  /// were kept in a register.
  void stayInMemory() { __asm__ volatile("" : : "r"(this)); }

  detail::LinkRef Ring = nullptr;
  /// Moving a std::deque leaves it a block from the ring that it gave away.
  detail::LinkRef FormerRing = nullptr;
};

template <class T> using vector = std::vector<T, Allocator<T>>;
template <class T> using deque = std::deque<T, Allocator<T>>;
template <class T> using list = std::list<T, Allocator<T>>;
template <class Key, class Less = std::less<Key>>
using set = std::set<Key, Less, Allocator<Key>>;
template <class Key, class T, class Less = std::less<Key>>
using map = std::map<Key, T, Less, Allocator<std::pair<const Key, T>>>;
template <class Key, class Hash = std::hash<Key>,
          class Equal = std::equal_to<Key>>
using unordered_set = std::unordered_set<Key, Hash, Equal, Allocator<Key>>;
template <class Key, class T, class Hash = std::hash<Key>,
          class Equal = std::equal_to<Key>>
using unordered_map =
    std::unordered_map<Key, T, Hash, Equal, Allocator<std::pair<const Key, T>>>;

} // namespace seedpoint

#endif
