#include "reduce/reduction.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/console.hpp"
#include "reduce/shrink.hpp"
#include "replay/mends.hpp"

namespace shadermend::reduce {
namespace {

constexpr std::chrono::seconds kLongestSilence(10);

std::size_t instructions_in(const replay::Pipeline& pipeline) {
  std::size_t count = 0;
  for (const replay::Shader& shader : pipeline.shaders) count += instruction_count(shader.words);
  return count;
}

std::size_t location_count(Words module) {
  std::size_t count = 0;
  for_each_instruction(module, [&](Words each) {
    const std::size_t at = opcode_of(each[0]) == spv::OpDecorate         ? 2
                           : opcode_of(each[0]) == spv::OpMemberDecorate ? 3
                                                                         : each.size();
    if (at < each.size() && each[at] == spv::DecorationLocation) ++count;
  });
  return count;
}

}  // namespace

void Reduction::run(Callback<void()> on_best) {
  shown_size_ = instructions_in(best_);
  shown_at_ = std::chrono::steady_clock::now();
  simplify_pipeline();
  on_best();
  for (std::size_t shader = 0; shader < best_.shaders.size(); ++shader) {
    shrink_shader(shader, on_best);
  }
  // What is left of the code may need less of its pipeline.
  simplify_pipeline();
  on_best();
}

bool Reduction::shows_in(const replay::Pipeline& pipeline) {
  show_progress();
  ++tests_;
  return fault_.try_on(pipeline) == Fault::Showing::Same;
}

void Reduction::take(replay::Pipeline shown_last) {
  best_ = std::move(shown_last);
  symptom_ = {fault_.text(), fault_.output()};
}

// A file that fails with nothing beside it is the easiest to hand on.
void Reduction::simplify_pipeline() {
  replay::Pipeline simpler = best_;
  bool has_values = false;
  for (replay::Shader& shader : simpler.shaders) {
    has_values |= !shader.constants.empty();
    shader.words = replay::with_defaults(shader.words, std::exchange(shader.constants, {}));
  }
  if (has_values && shows_in(simpler)) take(simpler);
  simpler = {best_.shaders};
  if (best_.layout && shows_in(simpler)) take(simpler);
}

void Reduction::shrink_shader(std::size_t shader, Callback<void()> on_best) {
  const std::vector<Word> start = best_.shaders[shader].words;
  const auto has_fault = [&](Words candidate) {
    // Stages whose inputs and outputs do not match would make an invalid pipeline.
    if (best_.shaders.size() > 1 && location_count(candidate) != location_count(start))
      return false;
    replay::Pipeline pipeline = best_;
    pipeline.shaders[shader].words.assign(candidate.begin(), candidate.end());
    return shows_in(pipeline);
  };
  const auto keep = [&](Words best) {
    replay::Pipeline pipeline = best_;
    pipeline.shaders[shader].words.assign(best.begin(), best.end());
    take(std::move(pipeline));
    on_best();
  };
  if (const auto trouble = shrink(start, {features_, has_fault, keep}, signals_)) {
    print_warning("spirv-reduce did not finish, so a newer one may get further: " + *trouble);
  }
}

void Reduction::show_progress() {
  const std::size_t size = instructions_in(best_);
  const auto now = std::chrono::steady_clock::now();
  if (size > shown_size_ * 2 / 3 && now - shown_at_ < kLongestSilence) return;
  print_aside("  " + counted(size, "instruction") + " after " + counted(tests_, "test") + "\n");
  shown_size_ = size;
  shown_at_ = now;
}

std::string Reduction::summary() const {
  return "from " + counted(instructions_in(original_), "instruction") + " to " +
         std::to_string(instructions_in(best_)) + ", in " + counted(tests_, "test");
}

std::string Reduction::mend_of(const replay::Pipeline& pipeline,
                               std::span<const PatchConfig> candidates) {
  const auto judge = [&](std::span<const replay::Mend>, std::span<replay::Pipeline> patched) {
    std::vector<bool> verdicts;
    verdicts.reserve(patched.size());
    for (const replay::Pipeline& each : patched) {
      verdicts.push_back(fault_.try_on(each) == Fault::Showing::Gone);
    }
    return verdicts;
  };
  const std::optional<replay::Mend> mend = find_mend(pipeline, candidates, features_, 1, judge);
  return mend ? joined(mend->spellings(), ",") : "";
}

std::vector<std::string> Reduction::try_patches(std::span<const PatchConfig> candidates) {
  const std::string reduced = mend_of(best_, candidates);
  // It is likely to serve the original too, where each try is dearer.
  std::vector<PatchConfig> ordered(candidates.begin(), candidates.end());
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](const PatchConfig& each) { return each.to_string() == reduced; });
  const std::string original = mend_of(original_, ordered);
  const auto sentence = [](const std::string& patches, const std::string& where) {
    return (patches.empty() ? "No patch of shadermend's avoids it in "
                            : "Patching with " + patches + " avoids it in ") +
           where + ".";
  };
  if (reduced == original) {
    return {sentence(reduced, reduced.empty() ? "the reduced shader or in the original"
                                              : "the reduced shader and in the original")};
  }
  return {sentence(reduced, "the reduced shader"), sentence(original, "the original")};
}

}  // namespace shadermend::reduce
