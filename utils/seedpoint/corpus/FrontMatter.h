// Test262's metadata, as its INTERPRETING.md defines it.
#ifndef SEEDPOINT_CORPUS_FRONTMATTER_H
#define SEEDPOINT_CORPUS_FRONTMATTER_H

#include "support/Text.h"

namespace seedpoint::tool {

struct FrontMatter {
  Words Includes;
  Words Flags;
  Words Features;
  std::string NegativePhase;
  std::string NegativeType;

  /// Returns nothing if the file has none, and fails if it is broken.
  static std::optional<FrontMatter> parse(std::string_view Source,
                                          bool JavaScript);

  bool has(std::string_view Flag) const;
};

} // namespace seedpoint::tool

#endif
