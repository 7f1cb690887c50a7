// Turns a folder of files into the cases that a sweep runs.
#ifndef SEEDPOINT_CORPUS_CORPUS_H
#define SEEDPOINT_CORPUS_CORPUS_H

#include "corpus/Expectation.h"
#include "report/Report.h"

namespace seedpoint::tool {

constexpr uint64_t MaxCorpusFileBytes = 64 << 20;

struct CorpusOptions {
  std::string Folder;
  Words Globs;
  Words Excluded;
  Words Filters;
  std::string Harness;
  std::string Host;
  Words SkipFeatures;
};

/// One file in one variant. Outside a corpus there is one case, all empty.
struct Case {
  std::string Name; // relative to the corpus, and printable
  std::string Path;
  std::string Variant;
  Expectation Expected;
  /// Files to put before this one, after the strict directive.
  Words Prelude;
  bool Strict = false;
  bool Module = false;
  bool OutputVaries = false;
  /// Set if the case is not to be run: it is skipped, or it is broken.
  std::optional<Judgement> Settled;

  bool isComposed() const { return Strict || !Prelude.empty(); }
  bool isSkipped() const { return Settled && Settled->Result == Verdict::Skip; }
};

struct Corpus {
  /// This shard's, by name and then variant.
  std::vector<Case> Cases;
  /// Some shard has a case that is not skipped.
  bool HasRuns = false;
  /// Of every shard's files, the harness and the host file.
  std::string Hash;
  /// About files that were left out, and comments that were not understood.
  Words Notes;
};

/// `Outputs` are files that the sweep writes, which are never cases.
Corpus loadCorpus(const CorpusOptions &Options, const Shard &Part,
                  const Words &Outputs);

/// The cases of one file, from its own text.
std::vector<Case> readCases(const CorpusOptions &Options, Case File,
                            std::string_view Source);

/// Writes a composed case into `Folder`, under its own file name, and returns
/// shell commands that do the same into the folder `FolderWord`.
std::string compose(const Case &C, const std::string &Folder,
                    const std::string &FolderWord);

} // namespace seedpoint::tool

#endif
