#include "report/index.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/console.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend::report {
namespace {

// As text, with its GLSL, a part is some ten times as large.
constexpr std::uint64_t kBytesInAPart = std::uint64_t{512} << 10;
// Its rule and its outcomes take room too.
constexpr std::uint64_t kLeastBytesOfAShader = 1024;

// What the filter of results knows the shader by, the most telling first.
std::vector<std::string> results_of(const ShaderRecord& record) {
  std::vector<std::string> results;
  if (!record.error.empty()) results.emplace_back("unreadable");
  const auto is_replaced = [](const auto& variant) { return !variant.replacement.empty(); };
  const auto is_patched = [&](const auto& variant) {
    return !variant.file.empty() && !is_replaced(variant);
  };
  const bool replaced = std::ranges::any_of(record.variants, is_replaced);
  const bool patched = std::ranges::any_of(record.variants, is_patched) ||
                       (replaced && !patches_that(Outcome::Kind::Applied, record).empty());
  if (replaced) results.emplace_back("replaced");
  if (patched) results.emplace_back("patched");
  results.emplace_back(replaced || patched ? "changed" : "unchanged");
  return results;
}

// What many shaders have in common.
Json kind_of(const Source& source, const ShaderRecord& record) {
  std::vector<std::string> entries;
  entries.reserve(record.entry_points.size());
  for (const auto& entry_point : record.entry_points) entries.push_back(entry_point.name);
  const auto patches = [&](Outcome::Kind kind) {
    std::vector<std::string> all = patches_that(kind, record);
    for (std::string& patch : all) patch = printable(patch);
    return all;
  };
  const Findings findings = source.findings(record.hash);
  return {{"stages", stage_names(record.stages())},
          {"entries", printable(joined(entries))},
          {"results", results_of(record)},
          {"applied", patches(Outcome::Kind::Applied)},
          {"declined", patches(Outcome::Kind::Declined)},
          {"suspect", !source.suspicion(record.hash).empty()},
          {"findings", findings.size()},
          {"worstFinding", findings.empty() ? 0 : source.rank_of(findings[0])}};
}

class Indexer {
 public:
  explicit Indexer(const Source& source) : source_(source) {}

  void add(std::size_t at, const ShaderRecord& record) {
    if (!known_.insert(record.hash).second) return;
    const std::uint64_t bytes = std::max(record.bytes, kLeastBytesOfAShader) *
                                std::max<std::size_t>(record.variants.size(), 1);
    if (index_.parts.empty() || bytes_in_part_ + bytes > kBytesInAPart) {
      index_.parts.emplace_back();
      bytes_in_part_ = 0;
    }
    index_.parts.back().push_back(at);
    bytes_in_part_ += bytes;
    index_.bytes += bytes;

    origins_.insert(origin_of(record));
    const auto [kind, is_new] =
        kind_numbers_.emplace(json_text(kind_of(source_, record), -1), kinds_.size());
    if (is_new) kinds_.push_back(kind->first);
    if (index_.shaders++ != 0) rows_ += ',';
    rows_ += json_text(
        {hash_text(record.hash), record.fingerprint ? hash_text(*record.fingerprint) : "",
         printable(record.title()),
         record.translator_name == record.title() ? "" : printable(record.translator_name),
         record.bytes, kind->second, index_.parts.size() - 1},
        -1);
  }

  Index finish() {
    origins_.erase("");
    index_.json = "{\"origins\":" + json_text(origins_, -1) + ",\"kinds\":[" + joined(kinds_, ",") +
                  "],\"rows\":[" + rows_ + "]}";
    return std::move(index_);
  }

 private:
  const Source& source_;
  Index index_;
  std::uint64_t bytes_in_part_ = 0;
  std::unordered_set<std::uint64_t> known_;
  std::set<std::string> origins_;
  std::map<std::string, std::size_t> kind_numbers_;
  std::vector<std::string_view> kinds_;
  std::string rows_;  // As text, which takes a tenth of the memory.
};

}  // namespace

Index index_of(const Source& source) {
  Indexer indexer(source);
  std::vector<std::string> warnings;
  {
    const Progress progress("record", source.size());
    for (std::size_t at = 0; at < source.size(); progress.show(++at)) {
      try {
        indexer.add(at, source.record(at, warnings));
      } catch (const FileError& error) {
        warnings.emplace_back(error.what());
      }
    }
  }
  for (const std::string& warning : warnings) print_warning(warning);
  Index index = indexer.finish();
  if (index.shaders != 0) return index;
  throw FileError(source.path(),
                  is_archive(source.path())
                      ? "the archive holds no shader that can be read"
                      : "no dumped shader there; `shadermend run --dump` writes them");
}

}  // namespace shadermend::report
