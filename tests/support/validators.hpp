// The SPIRV-Tools that the product links and, on the stack "current", that stack's too.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pass/context.hpp"

namespace shadermend::test {

// A complaint, unless one of the validators accepts the module.
std::optional<std::string> refused_by_all(Words words);

// The complaint of a validator that accepts `input` and refuses `output`.
std::optional<std::string> newly_invalid(Words input, Words output,
                                         Features features = Features::all());

// For instructions newer than the linked assembler. Skips the test on any other stack.
std::vector<Word> assemble_with_current(std::string_view text, Word version);

}  // namespace shadermend::test
