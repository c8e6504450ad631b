// The two searches. Given the same answers they ask the same questions, which is how they resume.
#pragma once

#include "find/evidence.hpp"
#include "find/guesses.hpp"

namespace shadermend::find {

// The fewest patches on the fewest shaders that make the run good. It tries the leads of the first
// run before anything else.
Conclusion search_for_fix(Evidence& evidence, const Ranking& ranking);

// The shader that draws something. The one candidate is the paint, and "broken" is an answer.
Conclusion search_by_painting(Evidence& evidence);

// Starts `search` over after each contradiction.
template <class Search>
Conclusion::Kind until_consistent(Search search) {
  for (;;) {
    try {
      return search();
    } catch (const Contradiction&) {
      continue;
    } catch (const Undecided&) {
      return Conclusion::Kind::Unsure;
    }
  }
}

}  // namespace shadermend::find
