#include "report/Json.h"

#include "report/Proof.h"
#include "support/Error.h"
#include "support/Files.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <fstream>

namespace seedpoint::tool {
namespace {

using Json = nlohmann::json;

constexpr int Format = 1;

void putCounters(Json &To, const Counters &C) {
  To["safepoints"] = C.Safepoints;
  To["scheduled"] = C.Scheduled;
  To["pressure"] = C.Pressure;
  To["moved"] = C.Moved;
}

constexpr std::pair<const char *, std::string Run::*> OptionalTexts[] = {
    {"file", &Run::File},       {"variant", &Run::Variant},
    {"cause", &Run::Cause},     {"place", &Run::Place},
    {"detail", &Run::Detail},   {"policy", &Run::Policy},
    {"process", &Run::Process}, {"varies", &Run::Variation},
    {"rate", &Run::Rate},       {"fingerprint", &Run::Fingerprint},
    {"threads", &Run::Threads}};

Json toJson(const Run &R) {
  Json To;
  To["id"] = R.Id;
  // A string, since many readers round numbers past 2^53.
  To["seed"] = R.Seed ? Json(std::to_string(*R.Seed)) : Json();
  To["verdict"] = nameOf(R.Result);
  To["replay"] = R.Replay;
  for (const auto &[Key, Member] : OptionalTexts)
    if (!(R.*Member).empty())
      To[Key] = R.*Member;
  if (R.Independent)
    To["schedule_independent"] = true;
  if (R.Part)
    To["share"] = {{"runs", R.Part->Runs},
                   {"safepoints", R.Part->Safepoints},
                   {"covered", R.Part->Covered},
                   {"path", R.Part->Path},
                   {"followed", R.Part->Followed},
                   {"threaded", R.Part->Threaded},
                   {"barriers_checked", R.Part->BarriersChecked}};
  putCounters(To, R.Counts);
  To["seconds"] = std::round(R.Seconds * 1e6) / 1e6;
  return To;
}

// Reports pass through other hands, so their text is made safe again.
std::string text(const Json &Value) {
  return printable(Value.get_ref<const std::string &>());
}

std::string text(const Json &From, const char *Key) {
  return From.contains(Key) ? text(From[Key]) : "";
}

uint64_t number(const Json &From, const char *Key, uint64_t Default = 0) {
  if (!From.contains(Key))
    return Default;
  if (!From[Key].is_number_unsigned())
    fail("'{}' is not a count", Key);
  return From[Key].get<uint64_t>();
}

const Json &member(const Json &From, const char *Key) {
  static const Json Absent;
  return From.contains(Key) ? From[Key] : Absent;
}

Run toRun(const Json &From) {
  Run R;
  R.Id = text(From.at("id"));
  if (!From.at("seed").is_null())
    R.Seed = parseSeed(text(From["seed"]));
  const std::string Name = text(From.at("verdict"));
  const auto Known = std::find(VerdictNames.begin(), VerdictNames.end(), Name);
  if (Known == VerdictNames.end())
    fail("run '{}' has the unknown verdict '{}'", R.Id, Name);
  R.Result = Verdict(Known - VerdictNames.begin());
  R.Replay = text(From, "replay");
  for (const auto &[Key, Member] : OptionalTexts)
    R.*Member = text(From, Key);
  if (const size_t End = R.Id.rfind("#seed="); End != std::string::npos)
    R.File = R.Id.substr(0, End);
  R.Independent = From.value("schedule_independent", false);
  R.Counts = {number(From, "safepoints"), number(From, "scheduled"),
              number(From, "pressure"), number(From, "moved")};
  if (const Json &Part = member(From, "share"); Part.is_object())
    R.Part = {number(Part, "runs"),
              number(Part, "safepoints"),
              number(Part, "covered"),
              text(Part, "path"),
              Part.value("followed", false),
              Part.value("threaded", false),
              Part.value("barriers_checked", false)};
  R.Seconds = From.value("seconds", 0.0);
  return R;
}

Json toJson(const Coverage &C) {
  Json To;
  To["unlisted"] = C.Unlisted;
  Json &Sites = To["sites"] = Json::object();
  for (const auto &[Name, S] : C.Listed) {
    Json &Each = Sites[Name];
    Each["reached"] = S.Reached;
    Each["collected"] = S.Collected;
    if (!S.Collected && !S.Place.empty())
      Each["place"] = S.Place;
  }
  To["unlisted_contexts"] = C.UnlistedContexts;
  To["unlisted_cut_short"] = C.UnlistedCutShort;
  Json &Contexts = To["contexts"] = Json::object();
  for (const auto &[Name, Found] : C.Contexts) {
    Json &Each = Contexts[Name];
    Each["collected"] = Found.Collected;
    if (Found.CutShort)
      Each["cut_short"] = true;
    if (!Found.Collected && !Found.Stack.empty())
      Each["stack"] = Found.Stack;
  }
  return To;
}

Coverage toCoverage(const Json &From) {
  Coverage C;
  C.Unlisted = number(From, "unlisted");
  for (const auto &Item : member(From, "sites").items())
    C.Listed[printable(Item.key())] = {text(Item.value(), "place"),
                                       Item.value().value("reached", false),
                                       Item.value().value("collected", false)};
  C.UnlistedContexts = number(From, "unlisted_contexts");
  C.UnlistedCutShort = number(From, "unlisted_cut_short");
  for (const auto &Item : member(From, "contexts").items())
    C.Contexts[printable(Item.key())] = {
        text(Item.value(), "stack"), Item.value().value("collected", false),
        Item.value().value("cut_short", false)};
  return C;
}

Report toReport(const Json &From) {
  if (!member(From, "format").is_number())
    fail("it has no 'format' number");
  if (From["format"] != Format)
    fail("its format is {}, and this version reads format {}",
         From["format"].dump(), Format);
  if (!member(From, "runs").is_array())
    fail("it has no list of 'runs'");
  std::vector<Run> Runs;
  for (const Json &Item : From["runs"])
    Runs.push_back(toRun(Item));

  Report R;
  R.Command = text(From, "command");
  for (const auto &Item : member(From, "settings").items())
    R.Settings[printable(Item.key())] = text(Item.value());
  const Json &Part = member(From, "shard");
  R.Part = Shard::parse(
      fmt::format("{}/{}", number(Part, "index", 1), number(Part, "count", 1)));
  R.Planned = number(From, "planned", Runs.size());
  R.SweepHasRuns = From.value("sweep_has_runs", !Runs.empty());
  R.Complete = From.value("complete", true) && Runs.size() >= R.Planned;
  R.Sites = toCoverage(member(From, "coverage"));
  for (const Json &Note : member(From, "notes"))
    R.Notes.insert(text(Note));
  R.setRuns(std::move(Runs));
  return R;
}

} // namespace

std::string encodeRun(const Run &R) { return toJson(R).dump(); }
Run decodeRun(std::string_view Text) {
  return toRun(Json::parse(std::string(Text)));
}

void writeJson(const Report &R, const std::string &Path) {
  AtomicFile Out(Path);
  const auto Put = [&](const char *Key, const Json &Value) {
    Out.write(fmt::format(",\n\"{}\": {}", Key, Value.dump()));
  };
  Json Part, Summary, Totals;
  Part["index"] = R.Part.Index;
  Part["count"] = R.Part.Count;
  for (size_t I = 0; I < VerdictNames.size(); ++I)
    Summary[VerdictNames[I]] = R.Summary.Counts[I];

  Out.write(fmt::format("{{\n\"format\": {}", Format));
  Put("complete", R.Complete);
  Put("summary", Summary);
  Put("command", R.Command);
  Put("settings", R.Settings);
  Put("shard", Part);
  Put("planned", R.Planned);
  Put("sweep_has_runs", R.SweepHasRuns);
  Put("notes", R.Notes);
  Out.write(",\n\"runs\": [");
  Counters Sum;
  const char *Separator = "\n";
  R.ForEachRun([&](const Run &Each) {
    Out.write(std::exchange(Separator, ",\n"));
    Out.write(encodeRun(Each));
    Sum += Each.Counts;
  });
  Out.write("\n]");
  putCounters(Totals, Sum);
  Put("totals", Totals);
  if (const auto Shown = Proof::of(R))
    Put("exhaustive", {{"complete", Shown->Complete},
                       {"safepoints", Shown->Safepoints},
                       {"covered", Shown->Covered}});
  Put("coverage", toJson(R.Sites));
  Out.write("\n}\n");
  Out.commit();
}

Report readJson(const std::string &Path) {
  std::ifstream In(Path, std::ios::binary);
  if (!In)
    failSystem("read", Path);
  try {
    return toReport(Json::parse(In));
  } catch (const std::exception &E) {
    fail("'{}' is not a sweep's report: {}", Path, printable(E.what()));
  }
}

static void putReduction(Json &To, const Reduction &R) {
  To["cause"] = R.Cause;
  To["place"] = R.Place;
  To["schedule"] = R.Schedule;
  if (R.Switches)
    To["switches"] = *R.Switches;
  To["explanation"] = R.Explanation;
  To["replay"] = R.Replay;
  To["after_rebuild"] = R.AfterRebuild;
}

void writeJson(const Shrunk &S, const std::string &Path) {
  Json To;
  To["format"] = Format;
  To["status"] = S.Status;
  To["start"] = toJson(S.Start);
  To["minimal"] = S.Minimal;
  To["trials"] = S.Trials;
  putReduction(To, S.Same);
  if (S.Other)
    putReduction(To["other"], *S.Other);
  AtomicFile Out(Path);
  Out.write(To.dump(2) + "\n");
  Out.commit();
}

} // namespace seedpoint::tool
