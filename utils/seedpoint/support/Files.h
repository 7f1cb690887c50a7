// Descriptors and files that clean up after themselves.
#ifndef SEEDPOINT_SUPPORT_FILES_H
#define SEEDPOINT_SUPPORT_FILES_H

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace seedpoint::tool {

class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int Number) : Number(Number) {}
  Descriptor(Descriptor &&Other) noexcept
      : Number(std::exchange(Other.Number, -1)) {}
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~Descriptor() { close(); }

  void close();
  int get() const { return Number; }
  explicit operator bool() const { return Number >= 0; }

private:
  int Number = -1;
};

Descriptor openToRead(const std::string &Path);

/// The reading end, then the writing end.
std::pair<Descriptor, Descriptor> openPipe();

/// Refuses a file of more than `Limit` bytes.
std::string readFile(const std::string &Path, uint64_t Limit);

/// A hash of the file's contents, in hexadecimal.
std::string hashFile(const std::string &Path);

/// Makes a new file, and fails if there is one already.
void writeFile(const std::string &Path, std::string_view Bytes);

void writeAt(const Descriptor &File, std::string_view Bytes, uint64_t Offset);

/// Shorter than `Size` only at the end of the file.
std::string readAt(const Descriptor &File, size_t Size, uint64_t Offset);

/// A file with no name, under TMPDIR.
Descriptor openScratchFile();

/// A file in memory, which needs no room under TMPDIR.
Descriptor openMemoryFile(std::string_view Bytes = {});

/// A path by which other processes can open the file, while it is open here.
std::string pathOf(const Descriptor &File);

/// A new folder under TMPDIR, removed with all that it holds.
class ScratchFolder {
public:
  /// A shell command that makes a folder whose path has the same length.
  static constexpr std::string_view ShellCommand =
      "mktemp -d -t seedpoint.XXXXXX";

  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder();
  const std::string &path() const { return Path; }

private:
  std::string Path;
};

/// Readers see the old contents until commit(), and then all of the new. A
/// device or a pipe, which cannot be replaced, is written directly.
class AtomicFile {
public:
  explicit AtomicFile(const std::string &Path);
  AtomicFile(const AtomicFile &) = delete;
  ~AtomicFile();

  void write(std::string_view Bytes);
  void commit();

  /// Fails now if a later write would, so that hours of runs are not lost.
  static void checkWritable(const std::string &Path);

private:
  void flush();

  std::string Target;
  std::string Draft;
  std::string Buffer;
  Descriptor File;
};

} // namespace seedpoint::tool

#endif
