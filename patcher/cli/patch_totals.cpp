#include "cli/patch_totals.hpp"

#include <set>

#include "base/text.hpp"
#include "os/console.hpp"
#include "pass/patch.hpp"

namespace shadermend {

void PatchTotals::add(std::size_t at, const PatchedFile& result) {
  using Kind = Outcome::Kind;
  const std::lock_guard lock(mutex_);
  ++(result.failed() ? failed_ : result.changes.empty() ? unchanged_ : changed_);
  for (const std::string& warning : result.warnings) warnings_.emplace(at, warning);
  for (const std::string& error : result.errors) errors_.emplace(at, error);
  if (const std::string& error = result.write_error; !error.empty()) {
    const std::size_t colon = error.rfind(": ");
    write_errors_[error.substr(colon)].add(at, error.substr(0, colon));
  }
  // A patch can run several times, such as once for each library.
  std::set<std::pair<const Patch*, Kind>> counted_already;
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.kind == Kind::NothingToDo) continue;
    Tally& tally = tallies_[outcome.patch->name];
    if (counted_already.emplace(outcome.patch, outcome.kind).second) {
      ++(outcome.kind == Kind::Applied ? tally.modules : tally.declined);
    }
    tally.sites += outcome.sites;
    for (const auto& [rule, sites] : outcome.rules) tally.rules[rule] += sites;
    if (outcome.kind != Kind::Declined) continue;
    declines_[std::string(outcome.patch->name) + " declined: " + outcome.reason].add(at,
                                                                                     result.file);
  }
}

void PatchTotals::print_problems() const {
  for (const auto& [at, warning] : warnings_) print_warning(warning);
  for (const auto& [text, files] : declines_) print_warning(files.text() + ": " + text);
  for (const auto& [at, error] : errors_) print_error(error);
  for (const auto& [cause, files] : write_errors_) print_error(files.text() + cause);
}

std::string PatchTotals::counts() const {
  std::vector<Row> rows;
  for (const auto& [name, tally] : tallies_) {
    std::vector<std::string> parts;
    if (tally.modules != 0) {
      parts.push_back("applied to " + counted(tally.modules, "module") + " at " +
                      counted(tally.sites, "site"));
    }
    if (tally.declined != 0) parts.push_back("declined " + counted(tally.declined, "module"));
    rows.push_back({std::string(name), joined(parts)});
    for (const auto& [rule, sites] : tally.rules) {
      rows.push_back({"  " + rule, counted(sites, "site")});
    }
  }
  return two_columns(rows) + counted(changed_ + unchanged_ + failed_, "module") + ": " +
         std::to_string(changed_) + " changed, " + std::to_string(unchanged_) + " unchanged, " +
         std::to_string(failed_) + " failed\n";
}

}  // namespace shadermend
