#include "engine/setting_values.hpp"

#include "base/spelling.hpp"

namespace shadermend {

std::string* SettingValues::named(std::string_view name, const std::string& place) {
  std::array<std::string_view, kSettingKeys.size()> names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = kSettingKeys[i].name;
    if (same_ignoring_case(names[i], name)) return &values_[i];
  }
  warnings.push_back(place + ": " + unknown_word("setting", name, names));
  return nullptr;
}

void SettingValues::fall_back_on(const SettingValues& weaker) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (values_[i].empty()) values_[i] = weaker.values_[i];
  }
  warnings.insert(warnings.end(), weaker.warnings.begin(), weaker.warnings.end());
}

}  // namespace shadermend
