#pragma once

#include <span>
#include <string>

#include "diagnose/finding.hpp"
#include "engine/record.hpp"

namespace shadermend {

// A page that needs no other file. `records` and `findings` are those of the dump in `folder`.
std::string report_page(const Path& folder, std::span<const ShaderRecord> records,
                        std::span<const diagnose::Finding> findings);

}  // namespace shadermend
