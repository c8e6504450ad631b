#include "reduce/undefined_values.hpp"

#include <set>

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

std::vector<Word> with_zeros_for_undefined(Words module) {
  std::vector<Word> words(module.begin(), module.end());
  bool is_global = true;
  for_each_instruction(module, [&](Words each) {
    is_global &= opcode_of(each[0]) != spv::OpFunction;
    if (!is_global || opcode_of(each[0]) != spv::OpUndef) return;
    const auto at = static_cast<std::size_t>(each.data() - module.data());
    words[at] = (each[0] & ~Word{spv::OpCodeMask}) | Word{spv::OpConstantNull};
  });
  return words;
}

}  // namespace shadermend::reduce
