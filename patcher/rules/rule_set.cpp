#include "rules/rule_set.hpp"

#include <algorithm>
#include <bit>

namespace shadermend {

RuleSet::RuleSet(std::span<const Rule> rules, const Target& target) {
  const FoldedTarget folded_target(target);
  for (const Rule& rule : rules) {
    if (!rule.matches(folded_target)) continue;
    all_.push_back(&rule);
    index(rule);
  }
  by_string_.finish();
}

void RuleSet::index(const Rule& rule) {
  for (const HashRange range : rule.hashes) index(rule, range);
  if (!rule.hashes.empty() || (!rule.strings.empty() && by_string_.add(rule))) return;
  if (rule.fingerprints.empty()) {
    return (rule.picks_shaders() ? unindexed_ : for_every_shader_).push_back(&rule);
  }
  for (const std::uint64_t value : rule.fingerprints) by_fingerprint_.emplace(value, &rule);
  fingerprint_stages_ |= rule.stages;
  fingerprints_any_stage_ = fingerprints_any_stage_ || rule.stages.empty();
}

void RuleSet::index(const Rule& rule, HashRange range) {
  const auto width = static_cast<unsigned>(std::bit_width(range.last - range.first));
  if (std::find(widths_.begin(), widths_.end(), width) == widths_.end()) widths_.push_back(width);
  const std::uint64_t first = bucket_of(range.first, width);
  const std::uint64_t last = bucket_of(range.last, width);
  by_hash_[first].emplace_back(range, &rule);
  if (last != first) by_hash_[last].emplace_back(range, &rule);
}

bool RuleSet::picks(const Rule& rule, const ScannedShader& shader, const PipelineState& pipeline,
                    bool& entry_matters) {
  const ModuleSummary& summary = shader.summary;
  if (!rule.stages.empty() && !rule.stages.has_any(summary.stages)) return false;
  if (!rule.matches_content(shader.words, summary)) return false;
  if (!rule.fingerprints.empty() &&
      std::ranges::find(rule.fingerprints, shader.fingerprint()) == rule.fingerprints.end()) {
    return false;
  }
  if (rule.entries.empty() && (rule.stages.empty() || summary.entry_points == 1)) return true;

  bool some = false;
  bool every = true;
  bool the_pipelines = false;
  for_each_entry_point(shader.words, [&](const EntryPointName& entry_point) {
    const bool matches = rule.matches(entry_point);
    const bool used = (!pipeline.stage || *pipeline.stage == entry_point.stage) &&
                      (pipeline.entry.empty() || pipeline.entry == entry_point.name);
    some = some || matches;
    every = every && matches;
    the_pipelines = the_pipelines || (matches && used);
  });
  entry_matters = entry_matters || (some && !every);
  return the_pipelines;
}

}  // namespace shadermend
