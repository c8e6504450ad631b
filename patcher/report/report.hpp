#pragma once

#include <span>
#include <string>

#include "engine/record.hpp"

namespace shadermend {

// A page that needs no other file. `records` are those of the dump in `folder`.
std::string report_page(const Path& folder, std::span<const ShaderRecord> records);

}  // namespace shadermend
