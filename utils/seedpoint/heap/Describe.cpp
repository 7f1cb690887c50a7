#include "heap/Describe.h"

#include "heap/Census.h"
#include "heap/Paths.h"
#include "support/Error.h"
#include "support/Text.h"

#include <algorithm>

namespace seedpoint::tool::heap {
namespace {

/// A longer path shows this many steps at each end.
constexpr size_t StepsAtAnEnd = 10;

/// A name is the program's text, and must stay on its line.
std::string shown(std::string_view Name) {
  return replaceAll(printable(Name), "\n", "\\x0A");
}

std::string change(uint64_t Old, uint64_t New) {
  if (Old == New)
    return "0";
  return Old < New ? "+" + grouped(New - Old) : "-" + grouped(Old - New);
}

struct Row {
  int64_t Weight;
  /// Numbers, and then a name.
  Words Cells;
};

void printTable(const Words &Heads, std::vector<Row> Rows, size_t Most) {
  if (Rows.empty())
    return;
  std::sort(Rows.begin(), Rows.end(), [](const Row &A, const Row &B) {
    return A.Weight != B.Weight ? A.Weight > B.Weight
                                : A.Cells.back() < B.Cells.back();
  });
  const size_t Left = Rows.size() - std::min(Rows.size(), Most);
  Rows.resize(Rows.size() - Left);
  Rows.insert(Rows.begin(), {0, Heads});
  std::vector<size_t> Widths(Heads.size() - 1);
  for (const Row &R : Rows)
    for (size_t I = 0; I < Widths.size(); ++I)
      Widths[I] = std::max(Widths[I], R.Cells[I].size());
  fmt::print("\n");
  for (const Row &R : Rows) {
    for (size_t I = 0; I < Widths.size(); ++I)
      fmt::print("  {:>{}}", R.Cells[I], Widths[I]);
    fmt::print("  {}\n", shown(R.Cells.back()));
  }
  if (Left)
    fmt::print("  ... and {} more; --top shows them\n", grouped(Left));
}

void printCensus(const Census &Now, size_t Most) {
  fmt::print("{}, {}\n", counted(Now.All.Count, "object"),
             counted(Now.All.Bytes, "byte"));
  if (Now.Unreached)
    fmt::print("No root reaches {} of them\n", grouped(Now.Unreached));
  std::vector<Row> Types, Holders;
  for (const auto &[Name, T] : Now.Types)
    Types.push_back(
        {int64_t(std::max(T.Retained, T.Bytes)),
         {grouped(T.Count), grouped(T.Bytes), grouped(T.Retained), Name}});
  printTable({"count", "bytes", "retained", "type"}, std::move(Types), Most);
  for (const auto &[Name, Bytes] : Now.Holders)
    Holders.push_back({int64_t(Bytes), {grouped(Bytes), Name}});
  printTable({"retained", "root"}, std::move(Holders), Most);
}

void printGrowth(Census Old, Census Now, size_t Most) {
  fmt::print("{} ({}), {} ({})\n", counted(Now.All.Count, "object"),
             change(Old.All.Count, Now.All.Count),
             counted(Now.All.Bytes, "byte"),
             change(Old.All.Bytes, Now.All.Bytes));
  // What is gone has shrunk to nothing.
  for (const auto &Each : Old.Types)
    Now.Types[Each.first];
  for (const auto &Each : Old.Holders)
    Now.Holders[Each.first];
  std::vector<Row> Types, Holders;
  for (const auto &[Name, T] : Now.Types)
    if (const Totals &Was = Old.Types[Name]; T.Count != Was.Count ||
                                             T.Bytes != Was.Bytes ||
                                             T.Retained != Was.Retained)
      Types.push_back(
          {int64_t(T.Bytes - Was.Bytes),
           {change(Was.Count, T.Count), change(Was.Bytes, T.Bytes),
            change(Was.Retained, T.Retained), grouped(T.Count), Name}});
  printTable({"count", "bytes", "retained", "count now", "type"},
             std::move(Types), Most);
  for (const auto &[Name, Bytes] : Now.Holders)
    if (const uint64_t Was = Old.Holders[Name]; Bytes != Was)
      Holders.push_back({int64_t(Bytes - Was), {change(Was, Bytes), Name}});
  printTable({"retained", "root"}, std::move(Holders), Most);
}

/// The type with this name, perhaps after a word such as "struct", or else the
/// only one whose name contains it.
uint32_t findType(const Graph &G, const std::string &Wanted) {
  std::vector<bool> IsType(G.Strings.size());
  for (Node N = 0; N < G.nodeCount(); ++N)
    if (G.IsObject[N])
      IsType[G.Names[N]] = true;
  for (const char *Before : {"", "struct ", "class ", "union "})
    for (uint32_t I = 0; I < G.Strings.size(); ++I)
      if (IsType[I] && G.Strings[I] == Before + Wanted)
        return I;
  Words Near;
  uint32_t Found = 0;
  for (uint32_t I = 0; I < G.Strings.size(); ++I) {
    if (IsType[I] && contains(lowerCase(G.Strings[I]), lowerCase(Wanted))) {
      Near.push_back("'" + shown(G.Strings[I]) + "'");
      Found = I;
    }
  }
  if (Near.empty())
    fail("--why: the snapshot has no object of type '{}'", shown(Wanted));
  if (Near.size() > 1)
    fail("--why: '{}' could be {}", shown(Wanted),
         firstBytes(join(Near, " or "), 500));
  return Found;
}

void printRoute(const Route &R, const std::string &Type) {
  fmt::print("\n{} of '{}', {}. The nearest:\n", counted(R.Count, "object"),
             shown(Type), counted(R.Bytes, "byte"));
  for (size_t I = 0; I < R.Steps.size(); ++I) {
    if (I == StepsAtAnEnd && R.Steps.size() > 2 * StepsAtAnEnd + 1) {
      uint64_t Skipped = 0;
      for (; I < R.Steps.size() - StepsAtAnEnd; ++I)
        Skipped += R.Steps[I].Repeats;
      fmt::print("  ... {}\n", counted(Skipped, "step"));
    }
    const Step &S = R.Steps[I];
    fmt::print("  {}{}{}{}{}\n", shown(S.Label), S.Label.empty() ? "" : " ",
               I ? "-> " : "", shown(S.Name),
               S.Repeats > 1 ? " (" + counted(S.Repeats, "time") + ")" : "");
  }
  if (!R.OtherRoots.empty())
    fmt::print("  also held by {}\n", shown(R.OtherRoots));
}

Census censusOf(const Graph &G, StatusLine &Status) {
  Status.show("finding what each object retains");
  Census Result = takeCensus(G);
  Status.clear();
  return Result;
}

} // namespace

void describe(const Request &Wanted) {
  StatusLine Status(Wanted.Quiet);
  std::optional<Census> Old;
  if (!Wanted.BaselinePath.empty())
    Old = censusOf(readGraph(Wanted.BaselinePath, Status), Status);
  const Graph G = readGraph(Wanted.Path, Status);
  const uint32_t Type = Wanted.Why.empty() ? 0 : findType(G, Wanted.Why);
  if (Old)
    printGrowth(std::move(*Old), censusOf(G, Status), Wanted.Rows);
  else if (Wanted.Why.empty())
    printCensus(censusOf(G, Status), Wanted.Rows);

  if (!Wanted.Why.empty()) {
    Status.show("finding paths");
    const Routes Found = findRoutes(G, Type, Wanted.Rows);
    Status.clear();
    fmt::print("{}Roots reach '{}' in {}\n", Old ? "\n" : "",
               shown(G.Strings[Type]), counted(Found.Total, "way"));
    for (const Route &R : Found.Largest)
      printRoute(R, G.Strings[Type]);
    if (const size_t Left = Found.Total - Found.Largest.size())
      fmt::print("\n... and {} more; --top shows them\n", grouped(Left));
  }
  if (std::fflush(stdout) != 0)
    failSystem("write", "standard output");
}

} // namespace seedpoint::tool::heap
