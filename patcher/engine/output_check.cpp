#include "engine/output_check.hpp"

#include "base/text.hpp"
#include "engine/validation.hpp"

namespace shadermend {

std::optional<std::string> undo_if_invalid(Patched& patched, Words input, Features features) {
  std::optional<std::string> complaint = validator_complaint(patched.words, features);
  if (complaint && validator_complaint(input, features)) {
    // The input may only need a layout feature that nobody mentioned.
    complaint = validator_complaint(patched.words, Features::all());
    if (complaint && validator_complaint(input, Features::all())) return std::nullopt;
  }
  if (!complaint) return std::nullopt;
  std::vector<std::string_view> suspects;
  for (Outcome& outcome : patched.outcomes) {
    if (outcome.kind != Outcome::Kind::Applied) continue;
    suspects.push_back(outcome.patch->name);
    outcome = {outcome.patch, Outcome::Kind::Declined, 0, std::string(kInvalidOutput)};
  }
  patched.words.clear();
  patched.requirements = {};
  return std::string(kInvalidOutput) + " after " + joined(suspects) +
         ", and is not used: " + *complaint;
}

}  // namespace shadermend
