// The rules that can match one application and device, indexed by hash, fingerprint and string.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "pass/context.hpp"
#include "rules/rule.hpp"
#include "rules/string_index.hpp"
#include "spirv/binary/fingerprint.hpp"
#include "spirv/binary/strings.hpp"

namespace shadermend {

// A scanned module, which is hashed or fingerprinted only if something asks.
class ScannedShader {
 public:
  ScannedShader(Words module, const ModuleSummary& module_summary)
      : words(module), summary(module_summary) {}

  std::uint64_t hash() const {
    if (!hash_) hash_ = module_hash(words);
    return *hash_;
  }
  std::uint64_t fingerprint() const {
    if (!fingerprint_) fingerprint_ = shadermend::fingerprint(words);
    return *fingerprint_;
  }

  const Words words;
  const ModuleSummary& summary;

 private:
  mutable std::optional<std::uint64_t> hash_;
  mutable std::optional<std::uint64_t> fingerprint_;
};

class RuleSet {
 public:
  // Keeps pointers into `rules`, to those that match `target`.
  RuleSet(std::span<const Rule> rules, const Target& target);

  // In order, both of them.
  const std::vector<const Rule*>& all() const { return all_; }
  const std::vector<const Rule*>& for_every_shader() const { return for_every_shader_; }

  // Calls visit(const Rule&) for each rule that picks this shader: in no order, and perhaps twice.
  // Returns whether another of its entry points would be picked by other rules. Allocates only
  // for a fingerprint, or for a `string` that is nearly sure to match.
  template <class Visit>
  bool for_each_pick(const ScannedShader& shader, const PipelineState& pipeline,
                     Visit visit) const {
    bool entry_matters = false;
    const auto consider = [&](const Rule& rule) {
      if (picks(rule, shader, pipeline, entry_matters)) visit(rule);
    };
    for (const Rule* rule : unindexed_) consider(*rule);
    for (const unsigned width : widths_) {
      const std::uint64_t hash = shader.hash();
      const auto bucket = by_hash_.find(bucket_of(hash, width));
      if (bucket == by_hash_.end()) continue;
      for (const auto& [range, rule] : bucket->second) {
        if (range.first <= hash && hash <= range.last) consider(*rule);
      }
    }
    if (wants_fingerprint(shader.summary)) {
      const auto [first, end] = by_fingerprint_.equal_range(shader.fingerprint());
      for (auto found = first; found != end; ++found) consider(*found->second);
    }
    if (!by_string_.empty() && shader.summary.has(spv::OpString)) {
      std::set<const Rule*> candidates;
      for_each_string(shader.words,
                      [&](Id, std::string_view text) { by_string_.find(text, candidates); });
      for (const Rule* rule : candidates) consider(*rule);
    }
    return entry_matters;
  }

 private:
  static bool picks(const Rule& rule, const ScannedShader& shader, const PipelineState& pipeline,
                    bool& entry_matters);
  // A range whose length fits in `width` bits lies in at most two buckets of that width, so a
  // look-up costs one probe for each width in use, however many rules there are.
  static std::uint64_t bucket_of(std::uint64_t hash, unsigned width) {
    return (width < 64 ? hash >> width << width : 0) + width;
  }
  // Under one of its keys, the cheapest to look up.
  void index(const Rule& rule);
  void index(const Rule& rule, HashRange range);
  bool wants_fingerprint(const ModuleSummary& summary) const {
    return fingerprints_any_stage_ || fingerprint_stages_.has_any(summary.stages);
  }

  std::vector<const Rule*> all_;
  std::vector<const Rule*> for_every_shader_;
  std::vector<const Rule*> unindexed_;
  std::vector<unsigned> widths_;
  std::unordered_map<std::uint64_t, std::vector<std::pair<HashRange, const Rule*>>> by_hash_;
  StringIndex by_string_;
  std::unordered_multimap<std::uint64_t, const Rule*> by_fingerprint_;
  Stages fingerprint_stages_;
  bool fingerprints_any_stage_ = false;
};

}  // namespace shadermend
