#include "reduce/undefined_values.hpp"

#include <set>

#include "pass/apply.hpp"
#include "pass/marks.hpp"
#include "pass/patch_list.hpp"
#include "reduce/without_instructions.hpp"

namespace shadermend::reduce {

std::size_t undefined_handles(Words module) {
  std::set<Id> handle_types;
  std::size_t count = 0;
  for_each_instruction(module, [&](Words each) {
    if (each.size() < 2) return;
    switch (opcode_of(each[0])) {
      case spv::OpTypeImage:
      case spv::OpTypeSampler:
      case spv::OpTypeSampledImage:
      case spv::OpTypeAccelerationStructureKHR:
      case spv::OpTypePointer: handle_types.insert(each[1]); break;
      case spv::OpUndef: count += handle_types.count(each[1]); break;
      default: break;
    }
  });
  return count;
}

std::vector<Word> with_zeros_for_undefined(Words module) try {
  static const PatchSet kZeroLocals = parse_patch_list("zero-locals", ListOf::Patches).patch_set;
  // A mark would keep the patch from the next candidate, and is of no use in a bug report.
  const auto unmarked = [](Words words) {
    return without_instructions(words, [](Words each) {
      return opcode_of(each[0]) == spv::OpSourceExtension &&
             literal_string(each.subspan(1)).starts_with(kMarkPrefix);
    });
  };
  const std::vector<Word> plain = unmarked(module);
  const Patched patched = apply_patches(plain, scan(plain), kZeroLocals, {});
  if (patched.words.empty()) return {module.begin(), module.end()};
  return unmarked(patched.words);
} catch (const Malformed&) {
  return {module.begin(), module.end()};
}

}  // namespace shadermend::reduce
