// Scoped forms of gc.h's paired calls. They hold no managed pointer, so they
// may live anywhere, such as in a std::vector, and in native code.
#ifndef SEEDPOINT_SCOPES_HPP
#define SEEDPOINT_SCOPES_HPP

#include <seedpoint/gc.h>

extern "C++" {
namespace seedpoint {
namespace detail {

/// gcc cannot mangle a signature that names these traits itself.
template <class T> struct IsPlain {
  static constexpr bool Value =
      __is_trivially_constructible(T) && __is_trivially_copyable(T);
};

/// What `->` gives. The methods of a class need a plain pointer.
template <class T, bool IsClass = !IsPlain<T>::Value> struct Arrow {
  using Pointer = T SP_GC *;
  static Pointer to(T SP_GC *Object) { return Object; }
};
template <class T> struct Arrow<T, true> {
  using Pointer = T *;
  static Pointer to(T SP_GC *Object) { return (T *)sp_borrow((sp_ref)Object); }
};

} // namespace detail

/// Keeps an object alive, and follows it as it moves. A copy is a new root.
template <class T = void> class Handle {
public:
  Handle() = default;
  explicit Handle(T SP_GC *Object) { reset(Object); }
  Handle(const Handle &Other) { reset(Other.get()); }
  Handle(Handle &&Other) noexcept : Slot(Other.Slot) { Other.Slot = nullptr; }
  Handle &operator=(Handle Other) noexcept {
    sp_handle Mine = Slot;
    Slot = Other.Slot;
    Other.Slot = Mine;
    return *this;
  }
  ~Handle() { sp_handle_free(Slot); }

  /// In native code, the result is good until the next point that may collect.
  T SP_GC *get() const {
    return Slot ? (T SP_GC *)sp_handle_get(Slot) : (T SP_GC *)0;
  }
  template <class U = T> typename detail::Arrow<U>::Pointer operator->() const {
    return detail::Arrow<U>::to(get());
  }
  explicit operator bool() const { return get() != 0; }

  void reset(T SP_GC *Object = 0) {
    if (Slot)
      sp_handle_set(Slot, (sp_ref)Object);
    else if (Object)
      Slot = sp_handle_new((sp_ref)Object);
  }

private:
  sp_handle Slot = nullptr;
};

/// Keeps an object alive and in place, and gives a plain pointer to it.
template <class T = void> class Pin {
public:
  explicit Pin(T SP_GC *Object) : Address(sp_pin((sp_ref)Object)) {}
  Pin(Pin &&Other) noexcept : Address(Other.Address) {
    Other.Address = nullptr;
  }
  Pin(const Pin &) = delete;
  Pin &operator=(Pin Other) noexcept {
    void *Mine = Address;
    Address = Other.Address;
    Other.Address = Mine;
    return *this;
  }
  ~Pin() { sp_unpin((sp_ref)(uintptr_t)Address); }

  T *get() const { return static_cast<T *>(Address); }
  T *operator->() const { return get(); }

private:
  void *Address;
};

/// A scope in which nothing collects.
class Inhibit {
public:
  Inhibit() { sp_inhibit_begin(); }
  Inhibit(const Inhibit &) = delete;
  Inhibit &operator=(const Inhibit &) = delete;
  ~Inhibit() { sp_inhibit_end(); }
};

/// A scope in which a thread that native code started may use the heap.
class AttachedThread {
public:
  AttachedThread() { sp_thread_attach(); }
  AttachedThread(const AttachedThread &) = delete;
  AttachedThread &operator=(const AttachedThread &) = delete;
  ~AttachedThread() { sp_thread_detach(); }
};

} // namespace seedpoint
}

#endif
