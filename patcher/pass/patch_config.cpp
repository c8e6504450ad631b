#include "pass/patch_config.hpp"

#include <algorithm>

#include "pass/option_value.hpp"
#include "pass/registry.hpp"

namespace shadermend {
namespace {

bool takes_the_place_of(const PatchConfig& later, const PatchConfig& earlier) {
  if (&later.patch() != &earlier.patch()) return false;
  return std::ranges::all_of(later.patch().options, [&](const Option& option) {
    return !option.names_subject || later.text(option.name) == earlier.text(option.name);
  });
}

}  // namespace

PatchConfig::PatchConfig(const Patch& patch) : patch_(&patch), identity_(patch.name) {
  for (const Option& option : patch.options) {
    values_.push_back(option.fallback.empty() ? OptionValue()
                                              : parse_option(option, option.fallback));
  }
}

const OptionValue& PatchConfig::value(std::string_view option) const {
  const auto* found = std::ranges::find(patch_->options, option, &Option::name);
  return values_.at(found - patch_->options.begin());
}

void PatchConfig::set(const Option& option, OptionValue value) {
  values_.at(&option - patch_->options.begin()) = std::move(value);
  identity_ = format(true);
}

std::span<const Enumerant> PatchConfig::triggers() const {
  return kept_triggers_.empty() ? std::span<const Enumerant>(patch_->triggers) : kept_triggers_;
}

bool PatchConfig::concerns(const ModuleSummary& summary) const {
  return patch_->concerns(summary) && (kept_triggers_.empty() || summary.has_any(kept_triggers_));
}

std::string PatchConfig::to_string() const { return format(false); }

std::string PatchConfig::format(bool hash_modules) const {
  std::string text(patch_->name);
  for (const Option& option : patch_->options) {
    const OptionValue& given = value(option.name);
    if (!given.present || given.text == option.fallback) continue;
    text += ":" + std::string(option.name) + "=";
    const bool is_hashed = hash_modules && given.module;
    for (const char c : is_hashed ? hash_text(module_hash(*given.module)) : given.text) {
      if (c == ',' || c == ':' || c == '\\') text += '\\';
      text += c;
    }
  }
  return text;
}

void PatchSet::add(const PatchConfig& config) {
  const auto same = std::ranges::find_if(
      configs_, [&](const PatchConfig& earlier) { return takes_the_place_of(config, earlier); });
  if (same != configs_.end()) {
    *same = config;
    return;
  }
  const auto order = [](const PatchConfig& other) { return running_order(other.patch()); };
  configs_.insert(std::ranges::upper_bound(configs_, order(config), {}, order), config);
}

void PatchSet::add(const PatchSet& later) {
  for (const PatchConfig& config : later) add(config);
}

void PatchSet::remove(const Patch& patch) {
  std::erase_if(configs_, [&](const PatchConfig& config) { return &config.patch() == &patch; });
}

bool PatchSet::has(const Patch& patch) const {
  return std::ranges::any_of(configs_, [&](const PatchConfig& c) { return &c.patch() == &patch; });
}

bool PatchSet::concerns(const ModuleSummary& summary) const {
  return std::ranges::any_of(configs_, [&](const PatchConfig& c) { return c.concerns(summary); });
}

Features PatchSet::wants() const {
  Features features;
  for (const PatchConfig& config : configs_) features |= config.patch().wants;
  return features;
}

}  // namespace shadermend
