#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "pass/patch.hpp"

namespace shadermend {

// A wrong name or option. The text says which, and what would be right.
class BadPatchConfig : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct OptionValue {
  bool present = false;
  std::string text;  // Normalised: equal values have equal text.
  double number = 0;
  std::shared_ptr<const std::vector<Word>> module;
};

// What the option accepts: "a whole number from 1 to 64", "vulkan or gl".
std::string accepted_values(const Option& option);

// Throws BadPatchConfig with the option's name and what it accepts. Does not open a Module's file.
OptionValue parse_option(const Option& option, std::string_view text);

}  // namespace shadermend
