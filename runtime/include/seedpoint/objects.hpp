// C++ objects in the heap: make<T> creates one, and Ptr<T> refers to it.
//
// clang binds `this` and `T &` only to plain addresses. So Ptr borrows one, and
// the plugin keeps the object alive and in place while that address is in use.
#ifndef SEEDPOINT_OBJECTS_HPP
#define SEEDPOINT_OBJECTS_HPP

#include <seedpoint/gc.h>

#include <cstddef>
#include <new>
#include <type_traits>
#include <typeindex>
#include <utility>

/* As SP_DERIVE_, for a type that need not be trivial. -fsanitize=cfi would read
 * a virtual table through an ordinary cast, and the probe points at nothing. */
#define SP_PROBE_(T) (__builtin_bit_cast(T *, sp_type_probe()) + 1)
#define SP_CLASS_TYPE_(T, shape)                                               \
  sp_type_derive(SP_PROBE_(T), #T, alignof(T), shape)

namespace seedpoint {

/// A reference through which methods can be called. It is one word, and may be
/// wherever a `T SP_GC *` may.
template <class T> class Ptr {
  template <class U>
  using IfConverts = std::enable_if_t<std::is_convertible_v<U *, T *>, int>;

public:
  using element_type = T;

  constexpr Ptr() = default;
  constexpr Ptr(std::nullptr_t) {}
  template <class U, IfConverts<U> = 0>
  Ptr(U SP_GC *Object) : Ptr(borrow(Object)) {}
  template <class U, IfConverts<U> = 0> Ptr(Ptr<U> Other) : Ptr(Other.get()) {}
  /// From `this`, the result of a cast, or an object outside the heap.
  template <class U, IfConverts<U> = 0>
  Ptr(U *Address) : Object((T SP_GC *)static_cast<T *>(Address)) {}

  /// It is good in locals and arguments. Keep a Ptr anywhere else.
  T *get() const { return borrow(Object); }
  T *operator->() const { return get(); }
  std::add_lvalue_reference_t<T> operator*() const { return *get(); }
  operator T SP_GC *() const { return Object; }

private:
  template <class U> static U *borrow(U SP_GC *Object) {
    return static_cast<U *>(sp_borrow((sp_ref)Object));
  }

  T SP_GC *Object = nullptr;
};

/// Addresses change their order as objects move, so this goes by identity.
template <class T> bool operator<(Ptr<T> Left, Ptr<T> Right) {
  T SP_GC *First = Left, *Second = Right;
  uint64_t FirstHash = sp_hash(First), SecondHash = sp_hash(Second);
  return FirstHash == SecondHash ? First < Second : FirstHash < SecondHash;
}
template <class T> bool operator>(Ptr<T> Left, Ptr<T> Right) {
  return Right < Left;
}
template <class T> bool operator<=(Ptr<T> Left, Ptr<T> Right) {
  return !(Right < Left);
}
template <class T> bool operator>=(Ptr<T> Left, Ptr<T> Right) {
  return !(Left < Right);
}

namespace detail {

/// This tells the plugin that the file's plain pointers may be borrowed, even
/// if it only defines methods.
[[gnu::used]] inline constexpr auto UsesBorrowedAddresses = sp_borrow;

/// An object with a destructor may have given its address away, and one with a
/// plain pointer may point at itself. A std::string does the second.
template <class T> bool mustStayInPlace() {
  return !std::is_trivially_destructible_v<T> ||
         sp_type_plain_pointers(SP_PROBE_(T)) > std::is_polymorphic_v<T>;
}

template <class T> void destroy(sp_ref Object) {
  static_cast<T *>(sp_borrow(Object))->T::~T();
}

/// glibc's mallinfo2, without the names that <malloc.h> and <stdio.h> bring. It
/// is weak, or a static program that has another malloc would link both.
struct MallocUse {
  size_t Arena, FreeChunks, FreeFastChunks, Mappings, MappedBytes, Unused,
      FreeFastBytes, UsedBytes, FreeBytes, TopBytes;
};
[[gnu::weak]] MallocUse mallocUse() noexcept __asm__("mallinfo2");

/// What a destructor will free counts as pressure to collect. No object says
/// how much that is, so this reports how all memory from malloc has changed.
/// Asking reads each free chunk, and so is done less often when there are many.
inline void reportOwnedMemory() {
  constexpr size_t FewestCalls = 32, Step = size_t(1) << 20;
  static thread_local size_t CallsLeft;
  static size_t Reported;
  if (CallsLeft-- || !&mallocUse)
    return;
  MallocUse Now = mallocUse();
  CallsLeft = FewestCalls + 4 * (Now.FreeChunks + Now.FreeFastChunks);
  // Whole steps keep a run's collections from depending on a few buffers.
  size_t Bytes = ((Now.UsedBytes + Now.MappedBytes) / Step + 1) * Step;
  size_t Before = __atomic_exchange_n(&Reported, Bytes, __ATOMIC_RELAXED);
  if (Before && Before != Bytes)
    sp_external_add(static_cast<ptrdiff_t>(Bytes - Before));
}

} // namespace detail

/// Constructs a T in the heap. If it has a destructor, that becomes its
/// finalizer, and the finalizers that are due run first.
template <class T, class... Types> Ptr<T> make(Types &&...Arguments) {
  static_assert(!std::is_array_v<T>, "use seedpoint::vector or SP_NEW_ARRAY");
  if constexpr (!std::is_trivially_destructible_v<T>) {
    sp_run_finalizers();
    detail::reportOwnedMemory();
  }
  sp_ref Object = sp_alloc(SP_CLASS_TYPE_(T, SP_SHAPE_FIXED), 0);
  if (detail::mustStayInPlace<T>())
    sp_anchor(Object);
  if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Types...>)
    ::new (sp_borrow(Object)) T{std::forward<Types>(Arguments)...};
  else
    ::new (sp_borrow(Object)) T(std::forward<Types>(Arguments)...);
  if constexpr (!std::is_trivially_destructible_v<T>)
    sp_finalize(Object, detail::destroy<T>);
  return (T SP_GC *)Object;
}

} // namespace seedpoint

template <class T> struct std::hash<seedpoint::Ptr<T>> {
  size_t operator()(seedpoint::Ptr<T> Object) const noexcept {
    return sp_hash(static_cast<T SP_GC *>(Object));
  }
};

#endif
