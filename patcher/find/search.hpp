// The two searches. Given the same answers they ask the same questions, which is how they resume.
#pragma once

#include "find/experiment.hpp"
#include "find/guesses.hpp"

namespace shadermend::find {

// The fewest patches on the fewest shaders that make `subject` good `repeat` times in a row.
// `risks` has an item for each candidate.
Conclusion search_for_fix(Subject& subject, const std::vector<Risk>& risks, unsigned repeat = 1);

// The shader that draws something. The one candidate is the paint.
Conclusion search_by_painting(Subject& subject);

}  // namespace shadermend::find
