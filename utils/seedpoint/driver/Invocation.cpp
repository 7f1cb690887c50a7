#include "driver/Invocation.h"

#include "support/Error.h"
#include "support/Files.h"

#include <algorithm>
#include <span>
#include <sys/stat.h>

namespace seedpoint::tool {
namespace {

constexpr unsigned MaxResponseDepth = 32;
constexpr uint64_t MaxResponseBytes = 256 << 20;

/// Options whose value is the next word, which is therefore not an input.
constexpr std::string_view TakeValue =
    " -o -I -D -U -L -B -F -T -u -e -MF -MT -MQ -MJ -include -include-pch "
    "-imacros -isystem -isystem-after -iquote -idirafter -iprefix "
    "-iwithprefix -iwithprefixbefore -iwithsysroot -isysroot -ivfsoverlay "
    "-cxx-isystem --sysroot -resource-dir -working-directory -Xclang "
    "-Xassembler -Xpreprocessor -Xanalyzer -mllvm --param --config --output "
    "-arch -dumpdir -serialize-diagnostics --serialize-diagnostics ";

constexpr std::string_view StopBeforeLink =
    " -c -S -E -M -MM -fsyntax-only -emit-ast --precompile --analyze "
    "--compile --assemble --preprocess --dependencies --user-dependencies "
    "--emit-static-lib --version --help -help -dumpmachine -dumpversion ";

constexpr std::string_view HeaderSuffixes = " .h .H .hh .hpp .hxx ";

bool isIn(std::string_view List, std::string_view Word) {
  return !contains(Word, " ") && contains(List, fmt::format(" {} ", Word));
}

/// Splits as clang does on Linux: a backslash escapes, even within quotes.
Words splitResponse(std::string_view Text) {
  Words Result;
  bool InWord = false;
  char Quote = '\0';
  for (size_t I = 0; I < Text.size(); ++I) {
    const char C = Text[I];
    if (!Quote && contains(" \t\r\n", {&C, 1})) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Result.emplace_back();
    if (C == '\\' && I + 1 < Text.size())
      Result.back() += Text[++I];
    else if (Quote ? C == Quote : C == '"' || C == '\'')
      Quote = Quote ? '\0' : C;
    else
      Result.back() += C;
  }
  return Result;
}

void expand(const Words &Args, unsigned Depth, Words &Result) {
  for (const std::string &Arg : Args) {
    // A pipe can be read only once, and clang must be the one to read it.
    struct stat Status;
    if (!Arg.starts_with('@') || stat(Arg.c_str() + 1, &Status) != 0 ||
        !S_ISREG(Status.st_mode)) {
      Result.push_back(Arg);
      continue;
    }
    if (Depth == MaxResponseDepth)
      fail("response file '{}' includes itself, or is nested more than {} deep",
           Arg.substr(1), MaxResponseDepth);
    const std::string Text = readFile(Arg.substr(1), MaxResponseBytes);
    expand(splitResponse(withoutByteOrderMark(Text)), Depth + 1, Result);
  }
}

class Scanner {
public:
  explicit Scanner(Invocation &Result) : Result(Result) {}

  void scan(std::span<const std::string> Args) {
    Rest = Args;
    while (!Rest.empty()) {
      const std::string_view Arg = next();
      if (Arg == "--")
        while (!Rest.empty())
          noteFile(next());
      else if (Arg == "-" || !Arg.starts_with('-'))
        noteFile(Arg);
      else if (!noteLinkerOption(Arg))
        noteOption(Arg);
    }
    Result.Links = HasInput && !Stops;
    Result.Static &= !Shared;
    Result.UsesLLD = contains(LinkerPath.empty() ? Linker : LinkerPath, "lld");
  }

private:
  std::string_view next() {
    if (Rest.empty())
      return {};
    const std::string_view Word = Rest.front();
    Rest = Rest.subspan(1);
    return Word;
  }

  void noteFile(std::string_view Name) {
    const size_t Dot = Name.rfind('.');
    const bool IsHeader = Language == "none"
                              ? Dot != std::string_view::npos &&
                                    isIn(HeaderSuffixes, Name.substr(Dot))
                              : Language.ends_with("-header");
    if (!IsHeader)
      noteLinkerWord(Name);
  }

  void noteLinkerWord(std::string_view Word) {
    HasInput = true;
    Result.NamesStaticRuntime |= Word.ends_with("libseedpoint.a");
    if (Word == "--icf" || Word.starts_with("--icf=") ||
        Word.starts_with("-icf="))
      Result.FoldsCode = !Word.ends_with("=none");
  }

  bool noteLinkerOption(std::string_view Arg) {
    if (Arg == "-Xlinker" || Arg == "-l" || Arg == "-z" || Arg == "-rpath")
      noteLinkerWord(next());
    else if (Arg.starts_with("-l"))
      noteLinkerWord(Arg);
    else if (Arg.starts_with("-Wl,"))
      for (const std::string_view Word : split(Arg.substr(4), ','))
        noteLinkerWord(Word);
    else if (Arg == "-static" || Arg == "--static" || Arg == "-static-pie")
      Result.Static = true;
    else if (Arg == "-shared" || Arg == "--shared")
      Shared = true;
    else if (Arg == "-r")
      Result.Relocatable = true;
    else if (Arg.starts_with("-fuse-ld="))
      Linker = Arg;
    else if (Arg.starts_with("--ld-path="))
      LinkerPath = Arg.substr(Arg.find_last_of("/="));
    else
      return false;
    return true;
  }

  void noteOption(std::string_view Arg) {
    if (Arg == "-target" || Arg.starts_with("--target="))
      Result.Target = Arg == "-target" ? next() : Arg.substr(9);
    else if (Arg.starts_with("-x"))
      Language = Arg == "-x" ? next() : Arg.substr(2);
    else if (Arg == "-flto" || Arg.starts_with("-flto=") || Arg == "-fno-lto")
      Result.LTO = Arg != "-fno-lto";
    else if (Arg == "-ffat-lto-objects" || Arg == "-fno-fat-lto-objects")
      Result.FatLTO = Arg == "-ffat-lto-objects";
    else if (Arg.starts_with("-fsanitize=") && contains(Arg, "dataflow"))
      Result.TracksDataFlow = true;
    else if (Arg.starts_with("-fno-sanitize=") &&
             (contains(Arg, "dataflow") || Arg.ends_with("=all")))
      Result.TracksDataFlow = false;
    else if (Arg.starts_with("-fembed-bitcode"))
      Result.EmbedsBitcode = !Arg.ends_with("=off");
    else if (Arg.starts_with("-O"))
      Result.Unoptimised = Arg == "-O0";
    else if (isIn(TakeValue, Arg))
      next();
    else
      Stops |= isIn(StopBeforeLink, Arg);
  }

  Invocation &Result;
  std::span<const std::string> Rest;
  std::string_view Language = "none", Linker, LinkerPath;
  bool HasInput = false, Stops = false, Shared = false;
};

} // namespace

Invocation::Invocation(const Words &Args) {
  Words Expanded;
  expand(Args, 0, Expanded);
  Scanner(*this).scan(Expanded);
}

} // namespace seedpoint::tool
