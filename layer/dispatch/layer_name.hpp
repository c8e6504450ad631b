#pragma once

#include <string_view>

namespace shadermend::layer {

inline constexpr std::string_view kLayerName = "VK_LAYER_SHADERMEND_patch";

}  // namespace shadermend::layer
