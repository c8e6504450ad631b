#include "patches/choice.hpp"

#include <algorithm>

#include "patches/option_value.hpp"
#include "patches/registry.hpp"

namespace shadermend {
namespace {

bool takes_the_place_of(const Choice& later, const Choice& earlier) {
  if (&later.patch() != &earlier.patch()) return false;
  return std::ranges::all_of(later.patch().options, [&](const Option& option) {
    return !option.names_subject || later.text(option.name) == earlier.text(option.name);
  });
}

}  // namespace

Choice::Choice(const Patch& patch) : patch_(&patch), identity_(patch.name) {
  for (const Option& option : patch.options) {
    values_.push_back(option.fallback.empty() ? OptionValue()
                                              : parse_option(option, option.fallback));
  }
}

const OptionValue& Choice::value(std::string_view option) const {
  const auto* found = std::ranges::find(patch_->options, option, &Option::name);
  return values_.at(found - patch_->options.begin());
}

void Choice::set(const Option& option, OptionValue value) {
  values_.at(&option - patch_->options.begin()) = std::move(value);
  identity_ = spell(true);
}

std::string Choice::spelling() const { return spell(false); }

std::string Choice::spell(bool hash_modules) const {
  std::string text(patch_->name);
  for (const Option& option : patch_->options) {
    const OptionValue& chosen = value(option.name);
    if (!chosen.present || chosen.text == option.fallback) continue;
    text += ":" + std::string(option.name) + "=";
    const bool is_hashed = hash_modules && chosen.module;
    for (const char c : is_hashed ? hash_text(module_hash(*chosen.module)) : chosen.text) {
      if (c == ',' || c == ':' || c == '\\') text += '\\';
      text += c;
    }
  }
  return text;
}

void Selection::add(const Choice& choice) {
  const auto same = std::ranges::find_if(
      choices_, [&](const Choice& earlier) { return takes_the_place_of(choice, earlier); });
  if (same != choices_.end()) {
    *same = choice;
    return;
  }
  const auto order = [](const Choice& other) { return running_order(other.patch()); };
  choices_.insert(std::ranges::upper_bound(choices_, order(choice), {}, order), choice);
}

void Selection::add(const Selection& later) {
  for (const Choice& choice : later) add(choice);
}

void Selection::remove(const Patch& patch) {
  std::erase_if(choices_, [&](const Choice& choice) { return &choice.patch() == &patch; });
}

bool Selection::has(const Patch& patch) const {
  return std::ranges::any_of(choices_, [&](const Choice& c) { return &c.patch() == &patch; });
}

bool Selection::concerns(const Facts& facts) const {
  return std::ranges::any_of(choices_, [&](const Choice& c) { return c.patch().concerns(facts); });
}

Features Selection::wants() const {
  Features features;
  for (const Choice& choice : choices_) features |= choice.patch().wants;
  return features;
}

}  // namespace shadermend
