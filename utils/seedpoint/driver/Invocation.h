// What a clang command line asks for, as far as the driver must know.
#ifndef SEEDPOINT_TOOL_DRIVER_INVOCATION_H
#define SEEDPOINT_TOOL_DRIVER_INVOCATION_H

#include "support/Text.h"

namespace seedpoint::tool {

struct Invocation {
  /// Reads response files too.
  explicit Invocation(const Words &Args);

  std::string Target;
  bool Links = false;
  bool Relocatable = false; ///< -r
  bool Static = false;
  bool LTO = false;
  bool FatLTO = false; ///< Objects are to hold both bitcode and machine code.
  bool UsesLLD = false;
  bool Unoptimised = false; ///< The last -O is -O0.
  bool FoldsCode = false;   ///< The linker is asked to merge equal functions.
  bool TracksDataFlow = false; ///< -fsanitize=dataflow
  bool EmbedsBitcode = false;
  bool NamesStaticRuntime = false;
};

} // namespace seedpoint::tool

#endif
