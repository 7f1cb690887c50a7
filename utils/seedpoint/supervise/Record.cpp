#include "supervise/Record.h"

#include "support/Error.h"

#include <array>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

constexpr uint64_t SiteCapacity = 1 << 20;
constexpr size_t HeaderBytes = offsetof(protocol::Result, Images);

template <class T>
std::vector<T> readArray(const Descriptor &File, uint64_t Offset,
                         uint64_t Count) {
  const std::string Bytes = readAt(File, Count * sizeof(T), Offset);
  std::vector<T> Items(Bytes.size() / sizeof(T));
  Bytes.copy(reinterpret_cast<char *>(Items.data()), Items.size() * sizeof(T));
  return Items;
}

void bound(protocol::Entry &E) {
  if (size_t(E.What) >= std::size(protocol::KindNames))
    E.What = protocol::Kind::Minor;
}

void bound(protocol::Finding &F) {
  if (size_t(F.What) >= std::size(protocol::FaultNames))
    F.What = protocol::Fault::RuntimeError;
  bound(F.MovedBy);
  for (char *End : {std::end(F.Message), std::end(F.Type), std::end(F.Holder),
                    std::end(F.Explain)})
    End[-1] = '\0';
  for (protocol::Stack *S :
       {&F.Used, &F.Moved, &F.Allocated, &F.Stored, &F.Noticed})
    S->Depth = std::min<uint64_t>(S->Depth, protocol::MaxFrames);
}

void readImages(const Descriptor &File, uint64_t Offset, uint32_t Count,
                Words &Images) {
  for (const auto &Path : readArray<std::array<char, protocol::MaxPath>>(
           File, Offset, std::min(Count, protocol::MaxImages)))
    Images.emplace_back(Path.data(), strnlen(Path.data(), Path.size()));
}

void addGuests(const Descriptor &File, Record &R) {
  constexpr size_t Start = offsetof(protocol::Result, Others);
  constexpr size_t Bytes = offsetof(protocol::Guests, Images);
  protocol::Guests Others;
  if (readAt(File, Bytes, Start)
          .copy(reinterpret_cast<char *>(&Others), Bytes) < Bytes)
    return;
  R.Totals.Scheduled += Others.Scheduled;
  R.Totals.Moved += Others.Moved;
  R.Totals.Effective += Others.Effective;
  R.OtherCrashes = Others.Crashes;
  // A bare signal in the first process may only be its answer to the guest's.
  if (Others.Found.What == protocol::Fault::None ||
      (R.Found.What != protocol::Fault::None &&
       R.Found.What != protocol::Fault::Signal))
    return;
  R.Found = Others.Found;
  bound(R.Found);
  protocol::Finding &F = R.Found;
  for (protocol::Stack *S :
       {&F.Used, &F.Moved, &F.Allocated, &F.Stored, &F.Noticed})
    for (protocol::Place &Where : S->Frames)
      if (Where.Image < protocol::MaxImages)
        Where.Image += R.Images.size();
  readImages(File, Start + Bytes, Others.ImageCount, R.Images);
}

} // namespace

const std::string &Record::imageOf(const protocol::Place &Where) const {
  static const std::string None;
  return Where.Image < Images.size() ? Images[Where.Image] : None;
}

ResultFile::ResultFile(uint32_t Wishes)
    : File(memfd_create("seedpoint-result", MFD_CLOEXEC)),
      EntryCapacity(Wishes & protocol::WantEntries ? MaxEntries : 0) {
  if (!File || ftruncate(File.get(), protocol::resultBytes(SiteCapacity,
                                                           EntryCapacity)) != 0)
    failSystem("create", "a result file");
  protocol::Result Header;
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
  Changes.emplace_back(protocol::ResultPathVariable, path());
  return sharedIn(std::move(Changes));
}

Settings ResultFile::sharedIn(Settings Changes) const {
  Changes.emplace_back(protocol::RunPathVariable, path());
  return Changes;
}

Record ResultFile::read() const {
  protocol::Result Header;
  const std::string Bytes = readAt(File, HeaderBytes, 0);
  Bytes.copy(reinterpret_cast<char *>(&Header), HeaderBytes);
  Record R;
  if (Bytes.size() < HeaderBytes || Header.Magic != protocol::Magic)
    return R;
  checkProtocolVersion(Header.Version);
  R.HasRuntime = true;
  R.ForkPointReached = Header.ForkPointReached;
  R.Exited = Header.Exited;
  R.Totals = Header.Totals;
  R.Found = Header.Found;
  bound(R.Found);
  readImages(File, HeaderBytes, Header.ImageCount, R.Images);
  addGuests(File, R);
  R.Sites = readArray<protocol::Site>(File, protocol::SitesOffset,
                                      std::min(Header.SiteCount, SiteCapacity));
  R.Entries =
      readArray<protocol::Entry>(File, protocol::entriesOffset(SiteCapacity),
                                 std::min(Header.EntryCount, EntryCapacity));
  R.EntriesLost = Header.EntryCount > EntryCapacity;
  for (protocol::Entry &E : R.Entries)
    bound(E);
  return R;
}

std::string spell(const protocol::Entry &E) {
  std::string Text = E.Thread ? fmt::format("t{}:", E.Thread) : "";
  Text += std::to_string(E.Safepoint);
  if (E.What != protocol::Kind::Minor)
    Text += fmt::format(":{}", protocol::KindNames[size_t(E.What)]);
  return Text;
}

void checkProtocolVersion(uint32_t Version) {
  if (Version != protocol::Version)
    fail("the program's runtime speaks protocol {}, and this tool speaks {}\n"
         "Link the program with this release of Seedpoint.",
         Version, protocol::Version);
}

} // namespace seedpoint::tool
