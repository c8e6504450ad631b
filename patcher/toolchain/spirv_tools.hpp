// SPIRV-Tools' validator, assembler and disassembler.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "pass/context.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// Source text that does not compile or assemble. The text starts with "file:line:".
class SourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The validator's first complaint, or nothing for a valid module. Options follow `features`.
std::optional<std::string> validation_error(Words words, Features features = Features::all());

// Keeps numeric ids, and the version of a "; Version: 1.3" comment; without one, the module
// gets the oldest version in which it is valid. Throws SourceError.
std::vector<Word> assemble(std::string_view text, std::string_view file_name = "<text>");

// Throws Malformed.
std::string disassemble(Words words);

}  // namespace shadermend
