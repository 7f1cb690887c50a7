#include "supervise/Record.h"

#include "supervise/Notices.h"
#include "support/Error.h"

#include <algorithm>
#include <array>
#include <cstring>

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
  R.Met = Others.Met;
  R.OtherSafepoints = Others.Safepoints;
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
  for (protocol::StuckThread &Each : R.Stuck)
    for (protocol::Place &Where : Each.Where.Frames)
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
    : File(openMemoryFile()),
      EntryCapacity(Wishes & protocol::WantEntries ? MaxEntries : 0) {
  if (ftruncate(File.get(),
                protocol::resultBytes(SiteCapacity, EntryCapacity)) != 0)
    failSystem("create", "a result file");
  protocol::Result Header;
  std::memset(&Header, 0, HeaderBytes);
  Header.Wishes = Wishes;
  Header.SiteCapacity = SiteCapacity;
  Header.EntryCapacity = EntryCapacity;
  writeAt(File, {reinterpret_cast<const char *>(&Header), HeaderBytes}, 0);
}

Settings ResultFile::locatedIn(Settings Changes) const {
  Changes.emplace_back(protocol::ResultPathVariable, pathOf(File));
  return sharedIn(std::move(Changes));
}

Settings ResultFile::sharedIn(Settings Changes) const {
  Changes.emplace_back(protocol::RunPathVariable, pathOf(File));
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
  readNotices(File, protocol::resultBytes(SiteCapacity, EntryCapacity), R);
  addGuests(File, R);
  R.ManagedHeap = Header.ManagedHeap;
  R.Warnings =
      readAt(File, std::min(Header.MessageBytes, sizeof Header.Messages),
             offsetof(protocol::Result, Messages));
  std::erase(R.Warnings, '\0');
  R.Sites = readArray<protocol::Site>(File, protocol::SitesOffset,
                                      std::min(Header.SiteCount, SiteCapacity));
  R.Entries =
      readArray<protocol::Entry>(File, protocol::entriesOffset(SiteCapacity),
                                 std::min(Header.EntryCount, EntryCapacity));
  R.EntriesLost = Header.EntryCount > EntryCapacity;
  for (protocol::Entry &E : R.Entries)
    bound(E);
  for (CollectionStack &S : R.Stacks)
    bound(S.When);
  return R;
}

bool isScheduleVariable(std::string_view Name) {
  constexpr std::string_view Prefix = "SEEDPOINT_";
  constexpr std::string_view Suffixes[] = {
      "SEED",        "RATE",       "POLICY",   "AT",        "AT_CODE",
      "AT_DEPTH",    "INTERLEAVE", "SWITCHES", "PROTECT",   "VERIFY",
      "EXPLAIN",     "FORK_POINT", "INPUT",    "SERVER_FD", "RESULT_FD",
      "RESULT_PATH", "RUN_PATH",   "PADDING",  "PADDING_2", "SHARE"};
  return Name.starts_with(Prefix) &&
         std::ranges::count(Suffixes, Name.substr(Prefix.size()));
}

std::string spell(const protocol::Entry &E) {
  std::string Text = E.Thread ? fmt::format("t{}:", E.Thread) : "";
  Text += std::to_string(E.Safepoint);
  if (E.What != protocol::Kind::Minor)
    Text += fmt::format(":{}", protocol::KindNames[size_t(E.What)]);
  return Text;
}

std::string spell(const protocol::Switch &S) {
  return fmt::format("t{}:{}:t{}", S.Thread, S.Step, S.To);
}

void checkProtocolVersion(uint32_t Version) {
  if (Version != protocol::Version)
    fail("the program's runtime speaks protocol {}, and this tool speaks {}\n"
         "Link the program with this release of Seedpoint.",
         Version, protocol::Version);
}

} // namespace seedpoint::tool
