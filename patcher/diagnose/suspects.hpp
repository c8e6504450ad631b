// The shaders of the pipelines that the driver was creating when an application crashed or hung.
#pragma once

#include <map>

#include "engine/pipeline_record.hpp"

namespace shadermend::diagnose {

// By hash, each with a printable description such as "fragment 'main', water.frag".
using Suspects = std::map<std::uint64_t, std::string>;

// Adds what it cannot read to `errors`.
Suspects read_suspects(const Path& dump, std::vector<std::string>& errors);
// Under a heading; empty if there are none.
std::string suspects_text(const Suspects& suspects);

}  // namespace shadermend::diagnose
