#include "pipelines/workgroup_size.hpp"

#include <cstring>

#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// The last `op` that has at least `length` words and passes `test`; empty if there is none.
template <class Test>
Words find(Words module, spv::Op op, std::size_t length, Test test) {
  Words found;
  for_each_instruction(module, [&](Words each) {
    if (opcode_of(each[0]) == op && each.size() >= length && test(each)) found = each;
  });
  return found;
}

std::optional<Word> constant_value(Words module, Id id, const VkSpecializationInfo* values) {
  const auto defines = [&](Words each) { return each[2] == id; };
  Words constant = find(module, spv::OpConstant, 4, defines);
  if (constant.empty()) constant = find(module, spv::OpSpecConstant, 4, defines);
  if (constant.empty()) return std::nullopt;

  Word value = constant[3];
  const Words spec_id = find(module, spv::OpDecorate, 4, [&](Words each) {
    return each[1] == id && each[2] == spv::DecorationSpecId;
  });
  if (spec_id.empty() || values == nullptr) return value;
  for (const auto& entry : array_of(values->pMapEntries, values->mapEntryCount)) {
    if (entry.constantID == spec_id[3] && entry.size == sizeof value) {
      std::memcpy(&value, static_cast<const std::byte*>(values->pData) + entry.offset, entry.size);
    }
  }
  return value;
}

}  // namespace

std::optional<std::array<Word, 3>> workgroup_size(Words module, Stage stage, std::string_view entry,
                                                  const VkSpecializationInfo* specialization) {
  const Words entry_point = find(module, spv::OpEntryPoint, 4, [&](Words each) {
    return stage_of(each[1]) == stage && literal_string(each.subspan(3)) == entry;
  });
  if (entry_point.empty()) return std::nullopt;
  const auto is_mode = [&](Word mode) {
    return [&, mode](Words each) { return each[1] == entry_point[2] && each[2] == mode; };
  };

  // A WorkgroupSize constant overrides the execution modes. Each has its sizes from word 3 on.
  Words sizes;
  const Words builtin = find(module, spv::OpDecorate, 4, [](Words each) {
    return each[2] == spv::DecorationBuiltIn && each[3] == spv::BuiltInWorkgroupSize;
  });
  if (!builtin.empty()) {
    const auto defines = [&](Words each) { return each[2] == builtin[1]; };
    sizes = find(module, spv::OpConstantComposite, 6, defines);
    if (sizes.empty()) sizes = find(module, spv::OpSpecConstantComposite, 6, defines);
  } else {
    sizes = find(module, spv::OpExecutionMode, 6, is_mode(spv::ExecutionModeLocalSize));
    if (!sizes.empty()) return std::array{sizes[3], sizes[4], sizes[5]};
    sizes = find(module, spv::OpExecutionModeId, 6, is_mode(spv::ExecutionModeLocalSizeId));
  }
  if (sizes.empty()) return std::nullopt;

  std::array<Word, 3> size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const auto value = constant_value(module, sizes[3 + axis], specialization);
    if (!value) return std::nullopt;
    size[axis] = *value;
  }
  return size;
}

}  // namespace shadermend::layer
