// A configuration of the layer pyroveil, as rules that pick the same shaders.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend {

struct PyroveilConversion {
  std::vector<RuleDraft> rules;
  std::vector<std::string> left_out;  // Each is "what: why".
};

// Throws FileError if the file is no such configuration.
PyroveilConversion convert_pyroveil(const Path& file);

}  // namespace shadermend
