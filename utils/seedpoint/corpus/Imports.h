// Finds the files beside a JavaScript test that it may import. A folder of
// Test262 has hundreds, and linking them all takes longer than the test.
#ifndef SEEDPOINT_CORPUS_IMPORTS_H
#define SEEDPOINT_CORPUS_IMPORTS_H

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace seedpoint::tool {

/// The names in the test's folder that its text quotes, or that those files
/// quote in turn. Nothing if it may import any: one name is computed, or leads
/// to another folder.
std::optional<std::set<std::string>>
findImports(const std::filesystem::path &Test, std::string_view Text);

/// Every name in the test's folder but its own.
std::set<std::string> listNeighbours(const std::filesystem::path &Test);

} // namespace seedpoint::tool

#endif
