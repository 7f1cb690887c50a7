#include "supervise/Notices.h"

#include "supervise/Watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include <unistd.h>

namespace fs = std::filesystem;

namespace seedpoint::tool {
namespace {

/// No program's arguments or report come near this.
constexpr uint32_t MostBodyBytes = 16 << 20;
constexpr size_t MostReportBytes = 1 << 20;

/// Those that choose the schedule, which the sweep sets for itself, and those
/// that shells and make keep for their own use.
bool isIncidental(std::string_view Name) {
  constexpr std::string_view Names[] = {
      "_",         "OLDPWD",        "PWD",          "SHLVL",        "MAKEFLAGS",
      "MAKELEVEL", "MAKEOVERRIDES", "MAKE_TERMERR", "MAKE_TERMOUT", "MFLAGS"};
  return std::ranges::count(Names, Name) || isScheduleVariable(Name);
}

/// The arguments of `env` that turn our environment into this one.
Words environmentChanges(std::span<const std::string_view> Theirs) {
  std::map<std::string_view, std::string_view> Ours;
  const auto NameOf = [](std::string_view Entry) {
    return Entry.substr(0, Entry.find('='));
  };
  for (char **Entry = environ; *Entry; ++Entry)
    Ours.emplace(NameOf(*Entry), *Entry);
  Words Set, Changes;
  for (const std::string_view Entry : Theirs) {
    const auto Same = Ours.extract(NameOf(Entry));
    if ((!Same || Same.mapped() != Entry) && contains(Entry, "=") &&
        !isIncidental(NameOf(Entry)))
      Set.emplace_back(Entry);
  }
  for (const auto &[Name, Entry] : Ours)
    if (!isIncidental(Name))
      Changes.insert(Changes.end(), {"-u", std::string(Name)});
  std::ranges::sort(Set);
  Changes.insert(Changes.end(), Set.begin(), Set.end());
  return Changes;
}

/// Leaves the command empty if the body is malformed.
Program readStart(const protocol::Notice &Head, std::string_view Body) {
  Program P;
  P.Pid = Head.Pid;
  const auto Strings = split(Body, '\0');
  if (Head.Value < 1 || Strings.size() < 4 + size_t(Head.Value))
    return P;
  const fs::path Folder = Strings[0], Executable = Strings[1];
  const auto Rest = std::span(Strings).subspan(3);
  std::error_code Ignored;
  P.Input =
      Strings[2].starts_with('/') && fs::is_regular_file(Strings[2], Ignored)
          ? Strings[2]
          : "/dev/null";
  P.Executable = Executable;
  if (!fs::exists(Folder, Ignored))
    P.Obstacle = "its folder is gone";
  else if (!fs::exists(Executable, Ignored))
    P.Obstacle = "its executable is gone";
  else if (!Strings[2].empty() && P.Input != Strings[2])
    P.Obstacle = "its standard input cannot be given again";

  Words Args(Rest.begin(), Rest.begin() + Head.Value);
  // A program's first argument need not be its path.
  const fs::path Named = contains(Args[0], "/")
                             ? Folder / Args[0]
                             : fs::path(findProgram(Args[0]));
  if (!fs::equivalent(Named, Executable, Ignored))
    Args[0] = Executable;

  const auto CommandWith = [&](Words Command) {
    if (!fs::equivalent(Folder, ".", Ignored))
      Command.insert(Command.begin(), {"-C", fs::proximate(Folder, Ignored)});
    if (!Command.empty()) {
      Command.insert(Command.begin(), "env");
      // env would take such a path for one more variable.
      if (contains(Args[0], "="))
        Command.insert(Command.end(), {"nice", "-n0"});
    }
    Command.insert(Command.end(), Args.begin(), Args.end());
    return Command;
  };
  P.Command = CommandWith(environmentChanges(Rest.subspan(Head.Value)));
  P.PlainCommand = CommandWith({});
  return P;
}

template <class T> bool take(std::string_view &Bytes, T &Into) {
  if (Bytes.size() < sizeof Into)
    return false;
  Bytes.remove_prefix(Bytes.copy(reinterpret_cast<char *>(&Into), sizeof Into));
  return true;
}

} // namespace

void readNotices(const Descriptor &File, uint64_t Offset, Record &Into) {
  std::map<pid_t, size_t> ByPid;
  pid_t Deadlocked = 0;
  for (const uint64_t End = Offset + protocol::MaxNoticeBytes; Offset < End;) {
    protocol::Notice Head;
    const std::string HeadBytes = readAt(File, sizeof Head, Offset);
    if (std::string_view Bytes = HeadBytes;
        !take(Bytes, Head) || Head.BodyBytes > MostBodyBytes)
      return;
    const std::string BodyBytes =
        readAt(File, Head.BodyBytes, Offset + sizeof Head);
    Offset += sizeof Head + Head.BodyBytes;
    std::string_view Body = BodyBytes;
    const auto Known = ByPid.find(Head.Pid);
    Program *Sender =
        Known == ByPid.end() ? nullptr : &Into.Programs[Known->second];

    if (Head.About == protocol::Topic::Started) {
      if (Program New = readStart(Head, Body); !New.Command.empty()) {
        ByPid[Head.Pid] = Into.Programs.size();
        Into.Programs.push_back(std::move(New));
      }
    } else if (Head.About == protocol::Topic::Exited && Sender) {
      Sender->Ending = fmt::format("exit status {}", Head.Value);
      take(Body, Sender->Safepoints);
    } else if (Head.About == protocol::Topic::Crashed && Sender) {
      Sender->Ending = "signal " + signalName(Head.Value);
      take(Body, Sender->Safepoints);
    } else if (Head.About == protocol::Topic::Sanitizer) {
      // It ends the process with no exit handlers. If not, a notice follows.
      if (Sender)
        Sender->Ending = "stopped by AddressSanitizer";
      if (Into.SanitizerReports.size() < MostReportBytes)
        Into.SanitizerReports.append(Body) += '\n';
    } else if (Head.About == protocol::Topic::Threaded) {
      Into.Threaded = true;
    } else if (Head.About == protocol::Topic::Inexact) {
      if (Into.WhyInexact.empty())
        Into.WhyInexact = firstBytes(Body, 200);
    } else if (Head.About == protocol::Topic::Switched) {
      if (MadeSwitch S = {}; take(Body, S.Made)) {
        if (protocol::Stack Where; take(Body, Where))
          S.Frames.assign(Where.Frames,
                          Where.Frames + std::min<uint64_t>(
                                             Where.Depth, protocol::MaxFrames));
        Into.Switches.push_back(S);
      }
    } else if (Head.About == protocol::Topic::Stuck) {
      if (protocol::StuckThread T;
          (!Deadlocked || Deadlocked == Head.Pid) && take(Body, T)) {
        Deadlocked = Head.Pid;
        std::end(T.Reason)[-1] = '\0';
        T.Where.Depth = std::min<uint64_t>(T.Where.Depth, protocol::MaxFrames);
        Into.Stuck.push_back(T);
      }
    } else if (CollectionStack S = {};
               Head.About == protocol::Topic::Collection &&
               take(Body, S.When)) {
      for (protocol::Place Frame; take(Body, Frame);)
        S.Frames.push_back(Frame);
      Into.Stacks.push_back(std::move(S));
    }
  }
}

} // namespace seedpoint::tool
