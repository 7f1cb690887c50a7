#include "sweep/SiteLog.h"

#include "supervise/Supervisor.h"
#include "supervise/Symbolizer.h"

#include <fmt/core.h>

#include <algorithm>

namespace seedpoint::tool {

/// These stand where an image's path would, which starts with a slash.
static constexpr const char *Generated = "generated";
static constexpr const char *Numbered = "site";

/// Source lines are looked up for this many sites of an image.
static constexpr size_t MostPlaces = 2000;

void SiteLog::add(const Record &R, const std::string &Owner,
                  const std::string &Scratch) {
  const std::lock_guard Lock(Mutex);
  std::unordered_map<uint32_t, Flags *> ByIndex;
  for (const protocol::Site &S : R.Sites) {
    if (S.Flags & protocol::ContextFrame)
      continue;
    Flags *&Sites = ByIndex[S.Where.Image];
    if (!Sites) {
      const std::string &Path = R.imageOf(S.Where);
      if (S.Where.Image == protocol::NamedSite)
        Sites = &Open[""][Numbered];
      else if (Path.empty())
        Sites = &Open[Owner][Generated];
      else if (!Scratch.empty() && contains(Path, fileName(Scratch)))
        Sites = &Open[Owner][Path];
      else
        Sites = &Open[""][Path];
    }
    (*Sites)[S.Where.Offset] |= S.Flags;
  }
}

void SiteLog::close(const std::string &Owner) {
  std::unique_lock Lock(Mutex);
  const auto Closed = Open.extract(Owner);
  Lock.unlock();
  if (!Closed)
    return;

  Coverage Found;
  for (const auto &[Path, Sites] : Closed.mapped()) {
    const std::string Prefix =
        printable(Owner + (Owner.empty() ? "" : ":") + fileName(Path));
    const auto SiteAt = [&](uint64_t Offset) -> Site & {
      return Found.Listed[fmt::format("{}+{:#x}", Prefix, Offset)];
    };
    std::vector<std::pair<bool, uint64_t>> Missed; // the reached ones first
    for (const auto &[Offset, Flags] : Sites) {
      const bool Collected = Flags & protocol::Collected;
      const bool Reached = Collected || (Flags & protocol::Reached);
      if (!Reached && !Owner.empty()) {
        ++Found.Unlisted;
        continue;
      }
      SiteAt(Offset) = {"", Reached, Collected};
      if (!Collected && Path.starts_with('/'))
        Missed.emplace_back(!Reached, Offset);
    }
    std::sort(Missed.begin(), Missed.end());
    std::vector<uint64_t> Offsets;
    for (size_t I = 0; I < std::min(Missed.size(), MostPlaces); ++I)
      Offsets.push_back(Missed[I].second);
    try {
      const std::vector<SourceFrames> Places = symbolize(Path, Offsets);
      for (size_t I = 0; I < Offsets.size(); ++I) {
        // Other inlined copies of the line may well have been collected at.
        const SourceFrames &Frames = Places[I];
        SiteAt(Offsets[I]).Place = printable(
            Frames.front().str() +
            (Frames.size() > 1 ? ", inlined in " + Frames.back().str() : ""));
      }
    } catch (const Interrupted &) {
      // The report is wanted now, and names these sites by address.
      continue;
    }
  }
  Lock.lock();
  Named += Found;
}

Coverage SiteLog::finish() {
  while (!Open.empty())
    close(std::string(Open.begin()->first));
  return std::move(Named);
}

} // namespace seedpoint::tool
