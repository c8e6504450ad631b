// The layer's settings as one of their sources gives them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/setting_keys.hpp"

namespace shadermend {

// An empty value counts as none.
class SettingValues {
 public:
  std::string& operator[](Setting setting) { return values_[static_cast<std::size_t>(setting)]; }

  // Null, with a warning that starts with `place`, if no setting has that name.
  std::string* named(std::string_view name, const std::string& place);
  // Takes those of `weaker` that have no value here, and its warnings.
  void fall_back_on(const SettingValues& weaker);

  // There is no log yet when they arise.
  std::vector<std::string> warnings;

 private:
  std::array<std::string, kSettingKeys.size()> values_;
};

}  // namespace shadermend
