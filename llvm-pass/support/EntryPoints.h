// The runtime's functions, from <seedpoint/entry-points.def>. This is a header
// alone, since the clang plugin uses it too and links nothing.
#ifndef SEEDPOINT_SUPPORT_ENTRYPOINTS_H
#define SEEDPOINT_SUPPORT_ENTRYPOINTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSwitch.h"

#include <cstdint>

namespace seedpoint {

enum class EntryPoint : uint8_t {
  None,
#define SP_ENTRY_POINT(name, kind) name,
#include <seedpoint/entry-points.def>
};

/// The table explains each kind.
enum class EntryKind : uint8_t {
  None,
  Placeholder,
  Pure,
  Leaf,
  Safepoint,
  Collects,
  MayCollect,
};

inline llvm::StringRef symbolOf(EntryPoint Entry) {
  static constexpr llvm::StringLiteral Symbols[] = {
      "",
#define SP_ENTRY_POINT(name, kind) #name,
#include <seedpoint/entry-points.def>
  };
  return Symbols[unsigned(Entry)];
}

inline EntryKind kindOf(EntryPoint Entry) {
  static constexpr EntryKind Kinds[] = {
      EntryKind::None,
#define SP_ENTRY_POINT(name, kind) EntryKind::kind,
#include <seedpoint/entry-points.def>
  };
  return Kinds[unsigned(Entry)];
}

inline EntryPoint entryPointNamed(llvm::StringRef Symbol) {
  // Nearly every name that is looked up fails this quick test.
  if (!Symbol.starts_with("sp_"))
    return EntryPoint::None;
  return llvm::StringSwitch<EntryPoint>(Symbol)
#define SP_ENTRY_POINT(name, kind) .Case(#name, EntryPoint::name)
#include <seedpoint/entry-points.def>
      .Default(EntryPoint::None);
}

inline bool neverCollects(EntryPoint Entry) {
  EntryKind Kind = kindOf(Entry);
  return Kind == EntryKind::Placeholder || Kind == EntryKind::Pure ||
         Kind == EntryKind::Leaf;
}

} // namespace seedpoint

#endif
