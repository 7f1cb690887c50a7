#include "supervise/Symbolizer.h"

#include "supervise/Watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace seedpoint::tool {

std::string SourceFrame::str() const {
  const std::string Where = File.empty() ? Address
                            : Line ? fmt::format("{}:{}", fileName(File), Line)
                                   : fileName(File);
  return Function.empty() ? Where : Function + " " + Where;
}

std::string describeStack(std::string_view Label, const SourceFrames &Frames) {
  constexpr size_t FramesPerLine = 6;
  std::string Text;
  for (size_t First = 0, Shown = 0; First < Frames.size(); ++Shown) {
    size_t End = First + 1;
    while (End < Frames.size() && Frames[End] == Frames[First])
      ++End;
    Text += Shown % FramesPerLine
                ? "   "
                : fmt::format("\n  {:<12} ", Shown ? "" : Label);
    Text += fmt::format("#{}{} {}", First,
                        End - First > 1 ? fmt::format("-{}", End - 1) : "",
                        Frames[First].str());
    First = End;
  }
  return Text;
}

std::string fileName(const std::string &Path) {
  return Path.substr(Path.rfind('/') + 1);
}

bool isSystemImage(const std::string &Path) {
  constexpr std::string_view Prefixes[] = {
      "libc.so",         "libm.so",     "libpthread.so", "libstdc++.so",
      "libc++",          "libgcc_s",    "ld-linux",      "linux-vdso",
      "libseedpoint.so", "libasan.so",  "libtsan.so",    "libubsan.so",
      "liblsan.so",      "libclang_rt."};
  const std::string Name = fileName(Path);
  return std::any_of(std::begin(Prefixes), std::end(Prefixes),
                     [&](std::string_view P) { return Name.starts_with(P); });
}

static std::string askSymbolizer(const std::string &Image,
                                 const std::vector<uint64_t> &Offsets) {
  const std::string Tool = SEEDPOINT_LLVM_BINDIR "/llvm-symbolizer";
  if (Offsets.empty() || findProgram(Tool).empty())
    return "";
  std::string Questions;
  for (const uint64_t Offset : Offsets)
    Questions += fmt::format("{:#x}\n", Offset);
  return execute({Tool, "--no-debuginfod", "--obj=" + Image},
                 {{"LLVM_SYMBOLIZER_OPTS", ""}}, openMemoryFile(Questions),
                 {.Seconds = 300, .OutputBytes = size_t(1) << 30})
      .Out.Head;
}

/// Rust ends a symbol in "::h" and 16 digits, which change with every build.
static std::string_view withoutRustHash(std::string_view Name) {
  const size_t At = Name.rfind("::h");
  const bool IsHash =
      At != Name.npos && Name.size() - At == 19 &&
      Name.find_first_not_of("0123456789abcdef", At + 3) == Name.npos;
  return IsHash ? Name.substr(0, At) : Name;
}

std::vector<SourceFrames> symbolize(const std::string &Image,
                                    const std::vector<uint64_t> &Offsets) {
  // An answer is pairs of lines, FUNCTION and FILE:LINE:COLUMN, then a blank.
  const std::string Text = askSymbolizer(Image, Offsets);
  const auto Lines = splitLines(Text);
  std::vector<SourceFrames> Answers;
  size_t At = 0;
  for (const uint64_t Offset : Offsets) {
    SourceFrames &Frames = Answers.emplace_back();
    const std::string Address =
        fmt::format("{}+{:#x}", fileName(Image), Offset);
    for (; At + 1 < Lines.size() && !Lines[At].empty(); At += 2) {
      const auto Place = Lines[At + 1].substr(0, Lines[At + 1].rfind(':'));
      const size_t Colon = Place.rfind(':');
      const auto Known = [](std::string_view Part) {
        return std::string(Part == "??" ? "" : Part);
      };
      Frames.push_back(
          {Known(withoutRustHash(Lines[At])), Known(Place.substr(0, Colon)),
           parseDecimal(Place.substr(Colon + 1)).value_or(0), Address});
    }
    ++At;
    if (Frames.empty())
      Frames.push_back({"", "", 0, Address});
  }
  return Answers;
}

void Symbolizer::fetch(
    const Record &R,
    const std::vector<std::span<const protocol::Place>> &Stacks) {
  std::map<std::string, std::vector<uint64_t>> Wanted;
  for (const auto &Stack : Stacks) {
    for (const protocol::Place &P : Stack) {
      const std::string &Image = R.imageOf(P);
      if (!Image.empty() && !isSystemImage(Image) &&
          !Known.contains({Image, P.Offset}))
        Wanted[Image].push_back(P.Offset);
    }
  }
  for (const auto &[Image, Offsets] : Wanted) {
    std::vector<SourceFrames> Answers = symbolize(Image, Offsets);
    for (size_t I = 0; I < Offsets.size(); ++I)
      Known[{Image, Offsets[I]}] = std::move(Answers[I]);
  }
}

void Symbolizer::prefetch(const Record &R) {
  const protocol::Finding &F = R.Found;
  const std::lock_guard Lock(Mutex);
  std::vector<std::span<const protocol::Place>> Stacks;
  for (const protocol::Stack *S :
       {&F.Used, &F.Moved, &F.Allocated, &F.Stored, &F.Noticed})
    Stacks.emplace_back(S->Frames, S->Depth);
  fetch(R, Stacks);
}

SourceFrames Symbolizer::resolve(const Record &R,
                                 std::span<const protocol::Place> Stack) {
  const std::lock_guard Lock(Mutex);
  fetch(R, {Stack});
  SourceFrames All;
  for (const protocol::Place &P : Stack) {
    const std::string &Image = R.imageOf(P);
    if (P.Image == protocol::NamedSite) {
      All.push_back({"", "", 0, fmt::format("site {}", P.Offset)});
    } else if (Image.empty()) {
      All.push_back({"", "", 0, "generated code"});
    } else if (!isSystemImage(Image)) {
      for (const SourceFrame &Frame : Known.at({Image, P.Offset})) {
        All.push_back(Frame);
        if (Frame.Function == "main")
          return All;
      }
    }
  }
  return All;
}

} // namespace seedpoint::tool
