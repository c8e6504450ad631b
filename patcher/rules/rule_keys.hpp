// The keys of a rule, apart from the syntax of the file that they are in.
#pragma once

#include <span>
#include <string_view>

#include "rules/rule.hpp"

namespace shadermend {

struct RuleKey {
  enum class Takes : std::uint8_t { OneText, Texts, TextsOrIds };

  std::string_view name;
  Takes takes;
  bool is_action;
  // Adds one item to the rule, or throws BadValue. Null for `patches`, whose items are read as one
  // list, since `neutral` gives way to the others.
  void (*add)(Rule& rule, std::string_view item);
  // Turns a TOML integer into the text that `add` takes; for TextsOrIds.
  std::string (*spell)(std::uint32_t id) = nullptr;
};

std::span<const RuleKey> rule_keys();

}  // namespace shadermend
