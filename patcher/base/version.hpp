#pragma once

#include <string_view>

namespace shadermend {

// The product's, such as "0.1.0".
std::string_view version();

}  // namespace shadermend
