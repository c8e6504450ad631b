#include "replay/pipeline.hpp"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <unordered_map>

#include "engine/output_check.hpp"
#include "os/child_process.hpp"
#include "pass/apply.hpp"

namespace shadermend::replay {
namespace {

// A narrow value fills its word, with its sign if it has one.
std::uint64_t widened(const SpecializationValue& value, Words type) {
  const bool is_signed = type.size() == 4 && opcode_of(type[0]) == spv::OpTypeInt && type[3] != 0;
  if (!is_signed || type[2] == 0 || type[2] >= 32) return value.bits;
  const std::uint64_t sign = std::uint64_t{1} << (type[2] - 1);
  return (value.bits ^ sign) - sign;
}

}  // namespace

Context context_of(const Pipeline& pipeline, const Shader& shader, Features features) {
  Stages stages;
  for (const Shader& each : pipeline.shaders) stages.add(each.stage);
  Context context{features, {.stage = shader.stage, .entry = shader.entry}};
  if (shader.stage != Stage::Fragment) context.pipeline.last_stage = last_position_stage(stages);
  return context;
}

bool patch_shader(Pipeline& pipeline, std::size_t shader, const PatchSet& patches,
                  Features features) {
  std::vector<Word>& words = pipeline.shaders.at(shader).words;
  Patched patched = apply_patches(words, scan(words), patches,
                                  context_of(pipeline, pipeline.shaders[shader], features));
  if (patched.words.empty() || undo_if_invalid(patched, words, features)) return false;
  words = std::move(patched.words);
  return true;
}

Pipeline with_defects(Pipeline pipeline, const PatchSet& defects, Features features) {
  if (defects.empty()) return pipeline;
  for (Shader& shader : pipeline.shaders) {
    Patched patched = apply_patches(shader.words, scan(shader.words), defects,
                                    context_of(pipeline, shader, features));
    if (pipeline.fault == SimulatedFault::None) pipeline.fault = simulated_fault(patched);
    if (!patched.words.empty()) shader.words = std::move(patched.words);
  }
  return pipeline;
}

std::vector<Word> with_defaults(Words module, const std::vector<SpecializationValue>& constants) {
  std::vector<Word> words(module.begin(), module.end());
  std::unordered_map<Word, SpecializationValue> by_spec_id;
  for (const SpecializationValue& value : constants) by_spec_id.emplace(value.id, value);
  std::unordered_map<Id, SpecializationValue> by_id;
  std::unordered_map<Id, Words> integers;
  for_each_instruction(module, [&](Words each) {
    if (each.size() < 3) return;
    const spv::Op op = opcode_of(each[0]);
    if (op == spv::OpTypeInt) integers[each[1]] = each;
    if (op == spv::OpDecorate && each.size() == 4 && each[2] == spv::DecorationSpecId &&
        by_spec_id.contains(each[3])) {
      by_id[each[1]] = by_spec_id[each[3]];
    }
    const bool is_boolean = op == spv::OpSpecConstantTrue || op == spv::OpSpecConstantFalse;
    if ((!is_boolean && op != spv::OpSpecConstant) || !by_id.contains(each[2])) return;
    Word* const edited = &words[static_cast<std::size_t>(each.data() - module.data())];
    const std::uint64_t bits = widened(by_id[each[2]], integers[each[1]]);
    if (is_boolean) {
      edited[0] = (each[0] - op) | (bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
    }
    if (each.size() > 3) edited[3] = static_cast<Word>(bits);
    if (each.size() > 4) edited[4] = static_cast<Word>(bits >> 32);
  });
  return words;
}

std::string without_numbers(std::string_view message) {
  std::string text;
  bool in_number = false;
  for (const unsigned char letter : message) {
    in_number = std::isdigit(letter) != 0 || (in_number && std::isalnum(letter) != 0);
    if (!in_number) text += static_cast<char>(letter);
  }
  return text;
}

bool Result::fails_like(const Result& other) const {
  if (!failed() || kind != other.kind || step != other.step || detail != other.detail) return false;
  const bool aborted = detail == Ending{Ending::Kind::Signal, SIGABRT}.text();
  if (!aborted || output.empty() || other.output.empty()) {
    return !aborted || output.empty() == other.output.empty();
  }
  return without_numbers(output.back()) == without_numbers(other.output.back());
}

std::string Result::text() const {
  const std::string when =
      step == Step::FirstUse ? " at the first dispatch or draw" : " while creating the pipeline";
  switch (kind) {
    case Kind::Compiled: return "the driver compiled it";
    case Kind::Skipped: return "it was skipped: " + detail;
    case Kind::Rejected: return "the driver rejected it: " + detail;
    case Kind::Crashed: return "the driver crashed with " + detail + when;
    case Kind::Hung: break;
  }
  return "the driver hung for " + detail + when;
}

std::string_view name_of(Result::Kind kind) {
  constexpr std::array kNames{"compiled", "skipped", "rejected", "crashed", "hung"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace shadermend::replay
