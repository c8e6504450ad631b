// What `probe` prints.
#pragma once

#include <string>

#include "probe/probe.hpp"

namespace shadermend {

std::string probe_table(const probe::Report& report);
std::string probe_json(const probe::Report& report);

}  // namespace shadermend
