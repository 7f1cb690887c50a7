// Reads the reports that a program's own checks print: sanitizers, failed
// assertions and Rust's panics.
#ifndef SEEDPOINT_SWEEP_DIAGNOSTICS_H
#define SEEDPOINT_SWEEP_DIAGNOSTICS_H

#include "supervise/Symbolizer.h"

namespace seedpoint::tool {

struct Diagnostic {
  enum SourceType {
    MemoryError, ///< A sanitizer's, which no correct program prints.
    Warning,     ///< A leak, a race or undefined behaviour, which a project may
                 ///< live with.
    Assertion,
    Panic
  };
  SourceType Source;
  /// Such as "AddressSanitizer: heap-use-after-free". It holds no number.
  std::string Kind;
  std::string Message;
  /// The line that the message names, if it names one.
  SourceFrame Where;

  struct Stack {
    std::string Label;
    SourceFrames Frames;
  };
  /// The first is where it happened. Until `resolve`, a frame's Address holds
  /// its image's whole path.
  std::vector<Stack> Stacks;

  /// Looks up the frames that came without a line, and drops the innermost ones
  /// that are a sanitizer's or a standard library's.
  void resolve(Symbolizer &Symbols);
  /// After `resolve`: the program's own line, or "".
  std::string place() const;
};

/// In the order that they were printed, up to a limit.
std::vector<Diagnostic> findDiagnostics(std::string_view Text);

/// Whether it is in a language's own library, or in a sanitizer.
bool isLibraryFrame(const SourceFrame &Frame);

} // namespace seedpoint::tool

#endif
