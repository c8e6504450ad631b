#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "pass/context.hpp"

namespace shadermend {

// validation_error() on one line. The validator recurses, and applications compile on threads with
// small stacks, so it runs on a thread of its own.
std::optional<std::string> validator_complaint(Words words, Features features);

// A module that a setting or a rule names, which must be a plain file. Throws FileError.
std::vector<Word> read_valid_module(const Path& path, Features features = Features::all());

}  // namespace shadermend
