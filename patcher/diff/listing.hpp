// A module as text, one line for each instruction.
#pragma once

#include <string>
#include <vector>

#include "diff/packed_lines.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// Printable and not indented, after a line with the SPIR-V version. A module that is newer than
// SPIRV-Tools is listed with numbers for its operands.
std::vector<std::string> listing_of(Words module);
PackedLines packed_listing_of(Words module);
// With the opcodes in one column.
std::string indented(const std::string& line);

// "1.3".
std::string spirv_version_text(Words module);

}  // namespace shadermend
