#include "report/Page.h"

#include "support/Error.h"

#include <unistd.h>

namespace seedpoint::tool {

bool isTerminal(int Descriptor) {
  const char *Term = std::getenv("TERM");
  return isatty(Descriptor) && (!Term || std::string_view(Term) != "dumb");
}

Page::Page(bool Markdown) : Markdown(Markdown) {
  const char *NoColour = std::getenv("NO_COLOR");
  Colour = !Markdown && isTerminal(STDOUT_FILENO) && !(NoColour && *NoColour);
}

/// More backticks than any stretch of them in the text.
static std::string fenceFor(std::string_view Text, size_t Least) {
  size_t Stretch = 0;
  for (const char C : Text) {
    Stretch = C == '`' ? Stretch + 1 : 0;
    Least = std::max(Least, Stretch + 1);
  }
  std::string Fence(Least, '`');
  return Fence;
}

void Page::separate() {
  if (!Out.empty() && !Out.ends_with("\n\n"))
    Out += '\n';
}

void Page::heading(std::string_view Text, std::optional<Verdict> Tone) {
  const char *Escape = !Tone                   ? "1"
                       : Tone == Verdict::Pass ? "1;32"
                       : Tone == Verdict::Fail ? "1;31"
                                               : "1;33";
  separate();
  Out += Markdown ? fmt::format("### {}\n\n", Text)
         : Colour ? fmt::format("\033[{}m{}\033[0m\n", Escape, Text)
                  : fmt::format("{}\n", Text);
}

void Page::paragraph(std::string_view Text) {
  if (Markdown)
    separate();
  Out += fmt::format("{}\n{}", Text, Markdown ? "\n" : "");
}

void Page::item(std::string_view Text) {
  Out += fmt::format("{} {}\n", Markdown ? "-" : " ", Text);
}

void Page::block(std::string_view Text) {
  Text = trimRight(Text);
  if (Text.empty())
    return;
  if (Markdown)
    paragraph(fmt::format("{0}\n{1}\n{0}", fenceFor(Text, 3), Text));
  else
    Out += fmt::format("  {}\n", replaceAll(Text, "\n", "\n  "));
}

void Page::command(std::string_view Label, std::string_view Text) {
  if (Text.empty())
    return;
  if (Markdown) {
    paragraph(fmt::format("{}:", Label));
    block(Text);
  } else {
    item(fmt::format("{}: {}", Label, Text));
  }
}

std::string Page::code(std::string_view Text) const {
  std::string Line = replaceAll(Text, "\n", "\\n");
  if (!Markdown)
    return Line;
  return fmt::format("{0}{1}{2}{1}{0}", fenceFor(Line, 1),
                     contains(Line, "`") || Line.empty() ? " " : "", Line);
}

void Page::list(size_t Count, size_t Limit,
                const std::function<std::string(size_t)> &ItemAt) {
  for (size_t I = 0; I < std::min(Count, Limit); ++I)
    item(ItemAt(I));
  if (Count > Limit)
    item(fmt::format("and {} more", Count - Limit));
}

void Page::print() const {
  if (std::fwrite(Out.data(), 1, Out.size(), stdout) != Out.size() ||
      std::fflush(stdout) != 0)
    if (errno != EPIPE)
      failSystem("write", "standard output");
}

} // namespace seedpoint::tool
