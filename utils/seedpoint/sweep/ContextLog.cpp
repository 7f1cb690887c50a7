#include "sweep/ContextLog.h"

#include "supervise/Supervisor.h"

#include <fmt/core.h>

#include <algorithm>

namespace seedpoint::tool {

/// So many contexts that were never collected at get source lines.
static constexpr size_t MostNamed = 100;

void ContextLog::add(const Record &R, const std::string &Owner) {
  const std::lock_guard Lock(Mutex);
  Tree &Into = Open[Owner];
  Words &Images = Into.Files.Images;
  std::vector<std::pair<uint32_t, std::string>> Known;
  for (const std::string &Path : R.Images) {
    const size_t Index = std::ranges::find(Images, Path) - Images.begin();
    if (Index == Images.size())
      Images.push_back(Path);
    Known.emplace_back(Index, fileName(Path));
  }

  std::vector<uint64_t> Hashes(R.Sites.size());
  for (size_t I = 0; I < R.Sites.size(); ++I) {
    auto [Where, Flags, Number] = R.Sites[I];
    if (!(Flags & protocol::ContextFrame) || Number > I)
      continue;
    const uint64_t Callee = Number ? Hashes[Number - 1] : 0;
    const bool InFile = Where.Image < Known.size();
    const uint64_t Parts[] = {Callee, Where.Offset, InFile ? 0 : Where.Image};
    Hasher Hash;
    Hash.add({reinterpret_cast<const char *>(Parts), sizeof Parts});
    Hash.add(InFile ? Known[Where.Image].second : "");
    if (InFile)
      Where.Image = Known[Where.Image].first;
    Hashes[I] = Hash.value();
    Into.Frames.try_emplace(Hashes[I], Tree::Node{Where, Callee, 0})
        .first->second.Flags |= Flags;
  }
}

void ContextLog::close(const std::string &Owner, Symbolizer &Symbols) {
  std::unique_lock Lock(Mutex);
  const auto Closed = Open.extract(Owner);
  if (!Closed)
    return;
  const Tree &From = Closed.mapped();
  Coverage Found;
  std::vector<uint64_t> Missed;
  for (const auto &[Hash, Last] : From.Frames) {
    if (!(Last.Flags & protocol::Reached))
      continue;
    const bool Collected = Last.Flags & protocol::Collected;
    const bool CutShort = Last.Flags & protocol::CutShort;
    // No other shard has a case's own contexts, so a count of them will do.
    if (!Owner.empty() && Collected) {
      ++Found.UnlistedContexts;
      Found.UnlistedCutShort += CutShort;
      continue;
    }
    Found.Contexts[printable(Owner) + fmt::format("#{:x}", Hash)] = {
        "", Collected, CutShort};
    // A site that an interpreter names is listed among the sites.
    if (!Collected && (Last.Callee || Last.Where.Image != protocol::NamedSite))
      Missed.push_back(Hash);
  }
  std::ranges::sort(Missed);
  Missed.resize(std::min(Missed.size(), MostNamed - StacksNamed));
  StacksNamed += Missed.size();
  Lock.unlock();

  std::vector<std::vector<protocol::Place>> Stacks;
  for (const uint64_t Hash : Missed) {
    auto &Stack = Stacks.emplace_back();
    for (auto At = From.Frames.find(Hash);
         At != From.Frames.end() &&
         Stack.size() < protocol::MaxCollectionFrames;
         At = From.Frames.find(At->second.Callee))
      if (At->second.Where.Image != protocol::NoFrame)
        Stack.insert(Stack.begin(), At->second.Where);
  }
  try {
    Symbols.fetch(From.Files, {Stacks.begin(), Stacks.end()});
    for (size_t I = 0; I < Missed.size(); ++I) {
      Words Calls;
      for (const SourceFrame &Frame : Symbols.resolve(From.Files, Stacks[I]))
        Calls.push_back(Frame.str());
      Found.Contexts[printable(Owner) + fmt::format("#{:x}", Missed[I])].Stack =
          printable(join(Calls, " < "));
    }
  } catch (const Interrupted &) {
    // The report is wanted now, and only counts these contexts.
    Missed.clear();
  }
  Lock.lock();
  Named += Found;
}

Coverage ContextLog::finish(Symbolizer &Symbols) {
  while (!Open.empty())
    close(std::string(Open.begin()->first), Symbols);
  return std::move(Named);
}

} // namespace seedpoint::tool
