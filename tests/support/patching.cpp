#include "support/patching.hpp"

#include <gtest/gtest.h>

#include "pass/patch_list.hpp"
#include "support/device.hpp"
#include "support/marks.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

std::string lines_of(const std::vector<std::string>& items) {
  std::string lines;
  for (const std::string& item : items) lines += item + "\n";
  return lines;
}

PatchSet patch_set_of(std::string_view list, ListOf kind) {
  PatchList parsed = parse_patch_list(list, kind, read_words);
  if (!parsed.errors.empty()) fail(lines_of(parsed.errors));
  return std::move(parsed.patch_set);
}

Shader apply(const Shader& input, const PatchSet& patch_set, const Context& context) {
  Patched result = apply_patches(input.words, scan(input.words), patch_set, context);
  Shader output = input;
  output.changed = !result.words.empty();
  output.outcomes = std::move(result.outcomes);
  output.depends_on = result.depends_on;
  output.requirements = result.requirements;
  if (output.changed) output.words = std::move(result.words);
  if (output.words == input.words) return output;
  if (const auto complaint = newly_invalid(input.words, output.words, context.features)) {
    fail("Patching made the module invalid: " + *complaint + "\n" + listing(output));
  }
  return output;
}

}  // namespace

Context default_context() { return {device_features()}; }

Context in_pipeline(const PipelineState& pipeline) { return {device_features(), pipeline}; }

Context without(Features features) {
  Context context = default_context();
  for (std::size_t index = 0; index < kFeatureNames.size(); ++index) {
    const auto feature = static_cast<Feature>(index);
    if (features.has(feature)) context.features.remove(feature);
  }
  return context;
}

Shader try_patch(const Shader& shader, std::string_view list, const Context& context) {
  const PatchSet patch_set = patch_set_of(list, ListOf::Patches);
  Shader once = apply(shader, patch_set, context);
  if (!once.changed) return once;
  const Shader twice = apply(once, patch_set, context);
  if (twice.words != once.words) {
    EXPECT_EQ(listing(once), listing(twice));
    ADD_FAILURE() << "Patching twice with " << list << " differs from patching once";
  }
  // Other tools strip the marks. The patches then run again, and must still give valid code.
  Shader unmarked = once;
  unmarked.words = without_marks(once.words);
  apply(unmarked, patch_set, context);
  for (const PatchConfig& config : patch_set) {
    if (!config.patch().eliminates) continue;
    PatchSet alone;
    alone.add(config);
    EXPECT_FALSE(apply(unmarked, alone, context).changed)
        << config.to_string() << " left some of what it eliminates";
  }
  return once;
}

Shader patched(const Shader& shader, std::string_view list, const Context& context) {
  Shader output = try_patch(shader, list, context);
  if (!output.changed) {
    const std::string reason = output.declined();
    fail(std::string(list) + (reason.empty() ? " changed nothing" : " declined: " + reason));
  }
  return output;
}

Shader defective(const Shader& shader, std::string_view defects, const Context& context) {
  return apply(shader, patch_set_of(defects, ListOf::Defects), context);
}

std::string list_errors(std::string_view list) {
  return lines_of(parse_patch_list(list, ListOf::Patches, read_words).errors);
}

}  // namespace shadermend::test
