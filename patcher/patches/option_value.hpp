#pragma once

#include "patches/choice.hpp"

namespace shadermend {

// What the option accepts: "a whole number from 1 to 64", "vulkan or gl".
std::string accepted_values(const Option& option);

// Throws BadChoice with the option's name and what it accepts. Does not open a Module's file.
OptionValue parse_option(const Option& option, std::string_view text);

}  // namespace shadermend
