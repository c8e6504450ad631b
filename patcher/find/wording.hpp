// What a search shows and writes.
#pragma once

#include "find/candidates.hpp"

namespace shadermend::find {

std::string progress_line(std::size_t run, const Experiment& experiment,
                          const SearchProgress& progress, const Candidates& candidates);
std::string_view verdict_name(Verdict verdict, bool painting);
std::string verdict_line(std::string_view verdict, const std::string& why, std::size_t new_shaders);

// A whole rule file. Names come from the records in `dump`.
// A rule without hashes is for one executable if it `is_final`.
std::string rules_text(const Experiment& experiment, const Candidates& candidates, const Path& dump,
                       bool is_final);
// The fix, and each shader's name and stage. With `diffs`, the changes that the last run dumped.
std::string findings_text(const Conclusion& conclusion, const Candidates& candidates,
                          const Path& dump, bool diffs);
// Why there is no fix.
std::string failure_text(const Conclusion& conclusion, const Candidates& candidates, bool painting);

}  // namespace shadermend::find
