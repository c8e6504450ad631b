// What a search shows.
#pragma once

#include "find/evidence.hpp"
#include "find/inventory.hpp"

namespace shadermend::find {

std::string progress_line(std::size_t run, const Experiment& experiment,
                          const SearchProgress& progress, const Candidates& candidates);
std::string_view verdict_name(Verdict verdict, bool painting);
std::string verdict_line(std::string_view verdict, const std::string& why, std::size_t new_shaders);

// The fix, and each shader's name and stage. With `diffs`, the changes that the last run dumped.
std::string findings_text(const Conclusion& conclusion, const Candidates& candidates,
                          const Inventory& inventory, bool diffs);
// What came nearest to a fix.
std::string lead_text(const Evidence::Lead& lead, const Candidates& candidates,
                      const Inventory& inventory, bool painting);
// Why there is no fix.
std::string failure_text(const Conclusion& conclusion, const Candidates& candidates, bool painting);

}  // namespace shadermend::find
