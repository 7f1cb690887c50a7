// Output for a person, as plain text, coloured text or Markdown. Text from a
// user or a program goes through code() or block(), and so stays text.
#ifndef SEEDPOINT_REPORT_PAGE_H
#define SEEDPOINT_REPORT_PAGE_H

#include "report/Report.h"

namespace seedpoint::tool {

/// A terminal that understands escape sequences.
bool isTerminal(int Descriptor);

class Page {
public:
  explicit Page(bool Markdown);

  void heading(std::string_view Text, std::optional<Verdict> Tone = {});
  void paragraph(std::string_view Text);
  void item(std::string_view Text);
  void block(std::string_view Text);
  /// A block that is never indented within, so that it pastes as it is.
  void command(std::string_view Label, std::string_view Text);
  std::string code(std::string_view Text) const;

  /// Lists the first few of `Count` items, and says how many are left.
  void list(size_t Count, size_t Limit,
            const std::function<std::string(size_t)> &ItemAt);

  bool isMarkdown() const { return Markdown; }
  size_t size() const { return Out.size(); }
  void print() const;

private:
  void separate();

  bool Markdown;
  bool Colour;
  std::string Out;
};

} // namespace seedpoint::tool

#endif
