#include "report/Render.h"

#include "support/Files.h"

#include <fmt/core.h>
#include <pugixml.hpp>

namespace seedpoint::tool {
namespace {

struct Writer : pugi::xml_writer {
  explicit Writer(const std::string &Path) : File(Path) {}
  void write(const void *Data, size_t Size) override {
    File.write({static_cast<const char *>(Data), Size});
  }
  AtomicFile File;
};

/// A run that was cut off is an error, and a vacuous one is skipped: neither
/// may look like a pass.
const char *elementFor(Verdict V) {
  constexpr const char *Elements[] = {nullptr,   "failure", "error",
                                      "skipped", "skipped", "error"};
  return Elements[size_t(V)];
}

void writeCase(const Run &R, Writer &Out) {
  pugi::xml_document Document;
  pugi::xml_node Case = Document.append_child("testcase");
  Case.append_attribute("name") = R.Id.c_str();
  Case.append_attribute("classname") =
      R.File.empty() ? "seedpoint" : R.File.c_str();
  Case.append_attribute("time") = fmt::format("{:.3f}", R.Seconds).c_str();
  if (const char *Element = elementFor(R.Result)) {
    pugi::xml_node Reason = Case.append_child(Element);
    const std::string Message = (R.Cause.empty() ? nameOf(R.Result) : R.Cause) +
                                (R.Place.empty() ? "" : " at " + R.Place);
    Reason.append_attribute("message") = Message.c_str();
    if (std::string_view(Element) != "skipped") {
      Reason.append_attribute("type") = nameOf(R.Result);
      Reason.text() =
          fmt::format("{}{}\nreplay: {}{}",
                      R.Process.empty() ? "" : "in " + R.Process + "\n",
                      R.Detail, R.Replay,
                      R.Variation.empty() ? "" : "\n" + R.Variation)
              .c_str();
    }
  }
  Case.print(Out, "  ", pugi::format_default, pugi::encoding_utf8, 2);
}

} // namespace

void writeJUnit(const Report &R, const std::string &Path) {
  const Tally &T = R.Summary;
  const std::string Counts =
      fmt::format(R"(name="seedpoint" tests="{}" failures="{}" errors="{}")",
                  T.total() + !R.Complete, T[Verdict::Fail],
                  T[Verdict::Timeout] + T[Verdict::Infra] + !R.Complete);
  Writer Out(Path);
  Out.File.write(fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                             "<testsuites {0}>\n"
                             "  <testsuite {0} skipped=\"{1}\">\n",
                             Counts, T[Verdict::Skip] + T[Verdict::Vacuous]));
  R.ForEachRun([&](const Run &Each) { writeCase(Each, Out); });
  if (!R.Complete) {
    Run Rest;
    Rest.Id = "incomplete";
    Rest.Result = Verdict::Timeout;
    Rest.Cause = "the sweep was stopped early";
    writeCase(Rest, Out);
  }
  Out.File.write("  </testsuite>\n</testsuites>\n");
  Out.File.commit();
}

} // namespace seedpoint::tool
