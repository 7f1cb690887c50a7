#include "sweep/Options.h"

#include "supervise/Record.h"
#include "support/Shell.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include <unistd.h>

namespace seedpoint::tool {

bool Options::mentions(std::string_view Placeholder) const {
  return contains(Input, Placeholder) ||
         std::any_of(Command.begin(), Command.end(), [&](const std::string &W) {
           return contains(W, Placeholder);
         });
}

void Options::adoptEnvironment() {
  for (const std::string &Entry : makeEnvironment({})) {
    const std::string Name = Entry.substr(0, Entry.find('='));
    if (!isScheduleVariable(Name))
      continue;
    if (Entry.size() > Name.size() + 1)
      Inherited.emplace_back(Name, "");
    unsetenv(Name.c_str());
  }
  std::ranges::sort(Inherited);
  if (!SeedVariable.empty())
    unsetenv(SeedVariable.c_str());
  for (char **Entry = environ; *Entry; ++Entry) {
    const std::string_view Text = *Entry;
    const size_t Equals = Text.find('=');
    if (Text.starts_with("SEEDPOINT_") && Equals + 1 < Text.size() &&
        isVariableName(Text.substr(0, Equals)))
      Inherited.emplace_back(Text.substr(0, Equals), Text.substr(Equals + 1));
  }
}

/// The command, with each executable named by its contents and not its path.
/// Other files are not read, since the program may be writing them.
static std::string identifyProgram(const Words &Command) {
  Words Parts;
  for (const std::string &Word : Command) {
    const std::string Path =
        findProgram(Parts.empty() || contains(Word, "/") ? Word : "./" + Word);
    Parts.push_back(Path.empty() || access(Path.c_str(), R_OK) != 0
                        ? shellQuote(Word)
                        : "<" + hashFile(Path) + ">");
  }
  return join(Parts, " ");
}

std::map<std::string, std::string> Options::describe() const {
  const auto Flag = [](bool On) { return On ? "on" : ""; };
  std::map<std::string, std::string> All = {
      {"program", identifyProgram(Command)},
      {"--seeds", ControlOnly ? "" : Seeds.str()},
      {"--control-only", Flag(ControlOnly)},
      {"--policy", Policy},
      {"--rate", Rate ? spellRate(*Rate) : ""},
      {"--interleave", Interleave == "mixed" ? "" : Interleave},
      {"--protect", Protect},
      {"--no-verify", Flag(NoVerify)},
      {"--seed-env", SeedVariable},
      {"--control-seed", ControlSeed},
      {"--fork-point", Flag(ForkPoint)},
      {"--random-layout", Flag(RandomLayout)},
      {"--no-compare", Flag(NoCompare)},
      {"--timeout", fmt::format("{}", Bounds.Seconds)},
      {"--max-memory",
       Bounds.MemoryBytes ? std::to_string(Bounds.MemoryBytes) : ""},
      {"--stdin", Input == "/dev/null"    ? ""
                  : contains(Input, "{}") ? Input
                                          : hashFile(Input)},
      {"--glob", shellJoin(Files.Globs)},
      {"--exclude", shellJoin(Files.Excluded)},
      {"--filter", shellJoin(Files.Filters)},
      {"--skip-features", join(Files.SkipFeatures, ",")},
      {"--build", Build},
      {"--module-flag", ModuleFlag}};
  All.insert(Inherited.begin(), Inherited.end());
  std::erase_if(All, [](const auto &Entry) { return Entry.second.empty(); });
  for (auto &[Name, Value] : All)
    Value = printable(Value);
  return All;
}

std::string spellRate(double Rate) {
  char Text[400];
  return {
      Text,
      std::to_chars(Text, std::end(Text), Rate, std::chars_format::fixed).ptr};
}

} // namespace seedpoint::tool
