// Adds rules to a user's rule file, and keeps every byte that was there.
#pragma once

#include <string_view>
#include <vector>

#include "os/files.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend {

// For before the work starts. Throws FileError if rules could not be added to `path`. With `force`,
// it may be read-only, and a file that cannot take rules will be replaced.
void check_fix_file(const Path& path, bool force);

// Returns how many of `rules` were not there already. `comment` heads a new file. Files that the
// rules need are copied beside it and named relatively. Throws FileError, and then the file is
// unchanged.
std::size_t add_to_fix_file(const Path& path, std::vector<RuleDraft> rules,
                            std::string_view comment, bool force);

// For a caller that writes the whole of `path` itself. The files are copied as above.
std::string new_fix_text(const Path& path, std::vector<RuleDraft> rules, std::string_view comment);

}  // namespace shadermend
