#include "supervise/Record.h"

#include "support/Error.h"

#include <array>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

constexpr uint64_t SiteCapacity = 1 << 20;
constexpr size_t HeaderBytes = offsetof(wire::Result, Images);

template <class T>
std::vector<T> readArray(const Descriptor &File, uint64_t Offset,
                         uint64_t Count) {
  const std::string Bytes = readAt(File, Count * sizeof(T), Offset);
  std::vector<T> Items(Bytes.size() / sizeof(T));
  Bytes.copy(reinterpret_cast<char *>(Items.data()), Items.size() * sizeof(T));
  return Items;
}

void bound(wire::Entry &E) {
  if (size_t(E.What) >= std::size(wire::KindNames))
    E.What = wire::Kind::Minor;
}

void bound(wire::Finding &F) {
  if (size_t(F.What) >= std::size(wire::FaultNames))
    F.What = wire::Fault::RuntimeError;
  bound(F.MovedBy);
  for (char *End : {std::end(F.Message), std::end(F.Type), std::end(F.Holder),
                    std::end(F.Explain)})
    End[-1] = '\0';
  for (wire::Stack *S :
       {&F.Used, &F.Moved, &F.Allocated, &F.Stored, &F.Noticed})
    S->Depth = std::min<uint64_t>(S->Depth, wire::MaxFrames);
}

void readImages(const Descriptor &File, uint64_t Offset, uint32_t Count,
                Words &Images) {
  for (const auto &Path : readArray<std::array<char, wire::MaxPath>>(
           File, Offset, std::min(Count, wire::MaxImages)))
    Images.emplace_back(Path.data(), strnlen(Path.data(), Path.size()));
}

void addGuests(const Descriptor &File, Record &R) {
  constexpr size_t Start = offsetof(wire::Result, Others);
  constexpr size_t Bytes = offsetof(wire::Guests, Images);
  wire::Guests Others;
  if (readAt(File, Bytes, Start)
          .copy(reinterpret_cast<char *>(&Others), Bytes) < Bytes)
    return;
  R.Totals.Scheduled += Others.Scheduled;
  R.Totals.Moved += Others.Moved;
  R.Totals.Effective += Others.Effective;
  R.OtherCrashes = Others.Crashes;
  // A bare signal in the first process may only be its answer to the guest's.
  if (Others.Found.What == wire::Fault::None ||
      (R.Found.What != wire::Fault::None &&
       R.Found.What != wire::Fault::Signal))
    return;
  R.Found = Others.Found;
  bound(R.Found);
  wire::Finding &F = R.Found;
  for (wire::Stack *S :
       {&F.Used, &F.Moved, &F.Allocated, &F.Stored, &F.Noticed})
    for (wire::Place &Where : S->Frames)
      if (Where.Image < wire::MaxImages)
        Where.Image += R.Images.size();
  readImages(File, Start + Bytes, Others.ImageCount, R.Images);
}

} // namespace

const std::string &Record::imageOf(const wire::Place &Where) const {
  static const std::string None;
  return Where.Image < Images.size() ? Images[Where.Image] : None;
}

ResultFile::ResultFile(uint32_t Wishes)
    : File(memfd_create("seedpoint-result", MFD_CLOEXEC)),
      EntryCapacity(Wishes & wire::WantEntries ? MaxEntries : 0) {
  if (!File || ftruncate(File.get(),
                         wire::resultBytes(SiteCapacity, EntryCapacity)) != 0)
    failSystem("create", "a result file");
  wire::Result Header;
  std::memset(&Header, 0, HeaderBytes);
  Header.Wishes = Wishes;
  Header.SiteCapacity = SiteCapacity;
  Header.EntryCapacity = EntryCapacity;
  writeAt(File, {reinterpret_cast<const char *>(&Header), HeaderBytes}, 0);
}

std::string ResultFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), File.get());
}

Settings ResultFile::locatedIn(Settings Changes) const {
  Changes.emplace_back(wire::ResultPathVariable, path());
  return sharedIn(std::move(Changes));
}

Settings ResultFile::sharedIn(Settings Changes) const {
  Changes.emplace_back(wire::RunPathVariable, path());
  return Changes;
}

Record ResultFile::read() const {
  wire::Result Header;
  const std::string Bytes = readAt(File, HeaderBytes, 0);
  Bytes.copy(reinterpret_cast<char *>(&Header), HeaderBytes);
  Record R;
  if (Bytes.size() < HeaderBytes || Header.Magic != wire::Magic)
    return R;
  checkWireVersion(Header.Version);
  R.HasRuntime = true;
  R.ForkPointReached = Header.ForkPointReached;
  R.Exited = Header.Exited;
  R.Totals = Header.Totals;
  R.Found = Header.Found;
  bound(R.Found);
  readImages(File, HeaderBytes, Header.ImageCount, R.Images);
  addGuests(File, R);
  R.Sites = readArray<wire::Site>(File, wire::SitesOffset,
                                  std::min(Header.SiteCount, SiteCapacity));
  R.Entries =
      readArray<wire::Entry>(File, wire::entriesOffset(SiteCapacity),
                             std::min(Header.EntryCount, EntryCapacity));
  R.EntriesLost = Header.EntryCount > EntryCapacity;
  for (wire::Entry &E : R.Entries)
    bound(E);
  return R;
}

std::string spell(const wire::Entry &E) {
  std::string Text = E.Thread ? fmt::format("t{}:", E.Thread) : "";
  Text += std::to_string(E.Safepoint);
  if (E.What != wire::Kind::Minor)
    Text += fmt::format(":{}", wire::KindNames[size_t(E.What)]);
  return Text;
}

void checkWireVersion(uint32_t Version) {
  if (Version != wire::Version)
    fail("the program's runtime speaks protocol {}, and this tool speaks {}\n"
         "Link the program with this release of Seedpoint.",
         Version, wire::Version);
}

} // namespace seedpoint::tool
