// Names in `hide-extensions` that are likely to be misspelt.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "rules/rule.hpp"

namespace shadermend {

// A warning for each of the first few that neither this build's vk.xml nor `offered` has. It is no
// error, since the extension may be newer than the build, and another device's.
std::vector<std::string> unknown_extensions(std::span<const Rule* const> rules,
                                            std::span<const std::string_view> offered = {});

}  // namespace shadermend
