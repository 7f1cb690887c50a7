#include "support/Files.h"

#include "support/Error.h"
#include "support/Text.h"

#include <filesystem>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace seedpoint::tool {

static constexpr size_t BlockSize = 64 << 10;

void Descriptor::close() {
  if (Number >= 0)
    ::close(std::exchange(Number, -1));
}

Descriptor openToRead(const std::string &Path) {
  Descriptor File(open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!File)
    failSystem("read", Path);
  return File;
}

std::pair<Descriptor, Descriptor> openPipe() {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    failSystem("create", "a pipe");
  return {Descriptor(Ends[0]), Descriptor(Ends[1])};
}

template <class Fn> static void forEachBlock(const std::string &Path, Fn Use) {
  const Descriptor File = openToRead(Path);
  char Block[BlockSize];
  while (const ssize_t Size = read(File.get(), Block, sizeof Block)) {
    if (Size < 0)
      failSystem("read", Path);
    Use(std::string_view(Block, Size));
  }
}

std::string readFile(const std::string &Path, uint64_t Limit) {
  std::string Contents;
  forEachBlock(Path, [&](std::string_view Block) {
    if (Contents.append(Block).size() > Limit)
      fail("'{}' is larger than the limit of {} MiB", Path, Limit >> 20);
  });
  return Contents;
}

std::string hashFile(const std::string &Path) {
  Hasher Hash;
  forEachBlock(Path, [&](std::string_view Block) { Hash.add(Block); });
  return Hash.hex();
}

void writeFile(const std::string &Path, std::string_view Bytes) {
  const Descriptor File(
      open(Path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!File)
    failSystem("create", Path);
  writeAt(File, Bytes, 0);
}

void writeAt(const Descriptor &File, std::string_view Bytes, uint64_t Offset) {
  for (size_t Done = 0; Done < Bytes.size();) {
    const ssize_t Size =
        pwrite(File.get(), &Bytes[Done], Bytes.size() - Done, Offset + Done);
    if (Size < 0)
      failSystem("write", "a temporary file");
    Done += Size;
  }
}

std::string readAt(const Descriptor &File, size_t Size, uint64_t Offset) {
  std::string Bytes(Size, '\0');
  size_t Done = 0;
  while (const ssize_t Got =
             pread(File.get(), &Bytes[Done], Size - Done, Offset + Done)) {
    if (Got < 0)
      failSystem("read", "a temporary file");
    Done += Got;
  }
  Bytes.resize(Done);
  return Bytes;
}

static std::string scratchTemplate() {
  const char *Folder = std::getenv("TMPDIR");
  return fs::path(Folder && *Folder ? Folder : "/tmp") / "seedpoint.XXXXXX";
}

Descriptor openScratchFile() {
  std::string Path = scratchTemplate();
  Descriptor File(mkostemp(Path.data(), O_CLOEXEC));
  if (!File)
    failSystem("create", Path);
  unlink(Path.c_str());
  return File;
}

Descriptor openMemoryFile(std::string_view Bytes) {
  Descriptor File(memfd_create("seedpoint", MFD_CLOEXEC));
  if (!File)
    failSystem("create", "a file in memory");
  writeAt(File, Bytes, 0);
  return File;
}

std::string pathOf(const Descriptor &File) {
  return fmt::format("/proc/{}/fd/{}", getpid(), File.get());
}

ScratchFolder::ScratchFolder() : Path(scratchTemplate()) {
  if (!mkdtemp(Path.data()))
    failSystem("create", Path);
}

ScratchFolder::~ScratchFolder() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

AtomicFile::AtomicFile(const std::string &Path) : Target(Path) {
  std::error_code Ignored;
  if (fs::exists(Path, Ignored) && !fs::is_regular_file(Path, Ignored)) {
    File = Descriptor(open(Path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    // A symbolic link stays one, and what it points at is replaced.
    Target = fs::weakly_canonical(fs::absolute(Path));
    const fs::path Folder = fs::path(Target).parent_path();
    fs::create_directories(Folder, Ignored);
    // Shards on several machines may share the folder, and a process id.
    for (unsigned Try = 0; !File && (Try == 0 || errno == EEXIST); ++Try) {
      Draft = Folder / fmt::format(".seedpoint.{}.{}.tmp", getpid(), Try);
      File = Descriptor(
          open(Draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
  }
  if (!File)
    failSystem("write", Path);
}

AtomicFile::~AtomicFile() {
  if (!Draft.empty())
    unlink(Draft.c_str());
}

void AtomicFile::checkWritable(const std::string &Path) {
  // Opening a named pipe only to close it would end its reader.
  if (std::error_code Ignored; !Path.empty() && !fs::is_fifo(Path, Ignored))
    const AtomicFile Probe(Path);
}

void AtomicFile::write(std::string_view Bytes) {
  if (Buffer.append(Bytes).size() >= BlockSize)
    flush();
}

void AtomicFile::flush() {
  for (size_t Done = 0; Done < Buffer.size();) {
    const ssize_t Size =
        ::write(File.get(), &Buffer[Done], Buffer.size() - Done);
    if (Size < 0)
      failSystem("write", Target);
    Done += Size;
  }
  Buffer.clear();
}

void AtomicFile::commit() {
  flush();
  if (Draft.empty())
    return;
  if (fsync(File.get()) != 0 || rename(Draft.c_str(), Target.c_str()) != 0)
    failSystem("write", Target);
  Draft.clear();
}

} // namespace seedpoint::tool
