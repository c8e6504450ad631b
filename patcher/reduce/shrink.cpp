#include "reduce/shrink.hpp"

#include <set>
#include <unordered_map>

#include "engine/validation.hpp"
#include "reduce/spirv_reduce.hpp"
#include "reduce/undefined_values.hpp"
#include "reduce/without_instructions.hpp"
#include "replay/pipeline.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::reduce {
namespace {

std::vector<Words> instructions_with(Words module, std::set<spv::Op> ops) {
  std::vector<Words> found;
  for_each_instruction(module, [&](Words each) {
    if (ops.contains(opcode_of(each[0]))) found.push_back(each);
  });
  return found;
}

std::vector<Word> with_only_entry_point(Words module, Words entry) {
  return without_instructions(module, [&](Words each) {
    const spv::Op op = opcode_of(each[0]);
    if (op == spv::OpEntryPoint) return each.data() != entry.data();
    return (op == spv::OpExecutionMode || op == spv::OpExecutionModeId) && each.size() > 1 &&
           entry.size() > 2 && each[1] != entry[2];
  });
}

std::vector<Word> without_debug_information(Words module) {
  std::set<Id> non_semantic_sets;
  return without_instructions(module, [&](Words each) {
    switch (opcode_of(each[0])) {
      case spv::OpExtInstImport:
        return each.size() > 2 && literal_string(each.subspan(2)).starts_with("NonSemantic.") &&
               non_semantic_sets.insert(each[1]).second;
      case spv::OpExtInst: return each.size() > 3 && non_semantic_sets.contains(each[3]);
      case spv::OpSource:
      case spv::OpSourceContinued:
      case spv::OpSourceExtension:
      case spv::OpString:
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpModuleProcessed:
      case spv::OpLine:
      case spv::OpNoLine: return true;
      default: return false;
    }
  });
}

// spirv-reduce never removes an entry point, a capability or an extension, and it refuses a module
// whose OpSource names a newer language than it knows. So those go here, before and after it.
class Shrinker {
 public:
  Shrinker(Words module, const ShrinkJudge& judge)
      : judge_(judge), best_(module.begin(), module.end()), complaint_(complaint_about(module)) {}

  std::optional<std::string> run(const Signals& signals) {
    define_values();
    drop_other_entry_points();
    accept(without_debug_information(best_));
    std::optional<std::string> trouble;
    // It crashes on some modules, and often gets past that from a smaller one.
    for (std::size_t size = 0; size != best_.size();) {
      size = best_.size();
      const std::vector<Word> start = best_;
      trouble = run_spirv_reduce(
          start, [&](Words each) { return accept(each); }, signals);
      if (!trouble) break;
    }
    // Instructions that are gone now may have held on to it.
    accept(without_debug_information(best_));
    // With a complaint already, the validator could not tell which of them are needed.
    if (complaint_.empty()) drop_declarations();
    return trouble;
  }

 private:
  std::string complaint_about(Words module) const {
    const std::optional<std::string> whole = validator_complaint(module, judge_.features);
    return whole ? "refused: " + replay::without_numbers(whole->substr(0, whole->find('%'))) : "";
  }

  // From now on in every candidate, unless the fault needs a value that is undefined already.
  void define_values() {
    std::vector<Word> defined = with_zeros_for_undefined(best_);
    defines_values_ = accept(defined);
    if (defines_values_) best_ = std::move(defined);
  }

  bool accept(Words given) {
    const std::vector<Word> candidate =
        defines_values_ ? with_zeros_for_undefined(given) : std::vector(given.begin(), given.end());
    if (candidate == best_) return true;
    const auto [verdict, is_new] = verdicts_.emplace(module_hash(candidate), false);
    if (is_new && undefined_handles(candidate) <= undefined_handles(best_)) {
      const std::string complaint = complaint_about(candidate);
      verdict->second =
          (complaint.empty() || complaint == complaint_) && judge_.has_fault(candidate);
      if (verdict->second && candidate.size() < best_.size()) {
        complaint_ = complaint;
        best_ = candidate;
        judge_.keep(best_);
      }
    }
    return verdict->second;
  }

  void drop_other_entry_points() {
    const std::vector<Word> whole = best_;
    for (const Words entry : instructions_with(whole, {spv::OpEntryPoint})) {
      if (accept(with_only_entry_point(whole, entry))) return;
    }
  }

  // An extension is free only once its capabilities are gone, and they come first in a module.
  void drop_declarations() {
    const std::vector<Word> whole = best_;
    for (const Words declaration :
         instructions_with(whole, {spv::OpCapability, spv::OpExtension, spv::OpExtInstImport})) {
      // Most others imply it, but no reader expects a shader without it.
      if (opcode_of(declaration[0]) == spv::OpCapability &&
          declaration.back() == spv::CapabilityShader)
        continue;
      accept(without_instructions(
          best_, [&](Words each) { return std::ranges::equal(each, declaration); }));
    }
  }

  const ShrinkJudge& judge_;
  std::vector<Word> best_;
  std::string complaint_;
  bool defines_values_ = false;
  std::unordered_map<std::uint64_t, bool> verdicts_;
};

}  // namespace

std::optional<std::string> shrink(Words module, const ShrinkJudge& judge, const Signals& signals) {
  return Shrinker(module, judge).run(signals);
}

std::size_t instruction_count(Words module) {
  std::size_t count = 0;
  for_each_instruction(module, [&](Words) { ++count; });
  return count;
}

}  // namespace shadermend::reduce
