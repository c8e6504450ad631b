#include "spirv/binary/workgroup_size.hpp"

namespace shadermend {
namespace {

// The last `op` that has at least `length` words and passes `test`; empty if there is none.
template <class Test>
Words last_matching(Words module, spv::Op op, std::size_t length, Test test) {
  Words found;
  for_each_instruction(module, [&](Words each) {
    if (opcode_of(each[0]) == op && each.size() >= length && test(each)) found = each;
  });
  return found;
}

std::optional<Word> specialized_value(Words module, Id id, Specializer specialize) {
  const auto defines = [&](Words each) { return each[2] == id; };
  Words constant = last_matching(module, spv::OpConstant, 4, defines);
  if (constant.empty()) constant = last_matching(module, spv::OpSpecConstant, 4, defines);
  if (constant.empty()) return std::nullopt;

  const Words spec_id = last_matching(module, spv::OpDecorate, 4, [&](Words each) {
    return each[1] == id && each[2] == spv::DecorationSpecId;
  });
  return spec_id.empty() ? constant[3] : specialize(spec_id[3], constant[3]);
}

}  // namespace

std::optional<std::array<Word, 3>> specialized_workgroup_size(Words module, EntryPointName entry,
                                                              Specializer specialize) {
  const Words entry_point = last_matching(module, spv::OpEntryPoint, 4, [&](Words each) {
    return stage_of(each[1]) == entry.stage && literal_string(each.subspan(3)) == entry.name;
  });
  if (entry_point.empty()) return std::nullopt;
  const auto is_mode = [&](Word mode) {
    return [&, mode](Words each) { return each[1] == entry_point[2] && each[2] == mode; };
  };

  // A WorkgroupSize constant overrides the execution modes. Each has its sizes from word 3 on.
  Words sizes;
  const Words builtin = last_matching(module, spv::OpDecorate, 4, [](Words each) {
    return each[2] == spv::DecorationBuiltIn && each[3] == spv::BuiltInWorkgroupSize;
  });
  if (!builtin.empty()) {
    const auto defines = [&](Words each) { return each[2] == builtin[1]; };
    sizes = last_matching(module, spv::OpConstantComposite, 6, defines);
    if (sizes.empty()) sizes = last_matching(module, spv::OpSpecConstantComposite, 6, defines);
  } else {
    sizes = last_matching(module, spv::OpExecutionMode, 6, is_mode(spv::ExecutionModeLocalSize));
    if (!sizes.empty()) return std::array{sizes[3], sizes[4], sizes[5]};
    sizes =
        last_matching(module, spv::OpExecutionModeId, 6, is_mode(spv::ExecutionModeLocalSizeId));
  }
  if (sizes.empty()) return std::nullopt;

  std::array<Word, 3> size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const auto value = specialized_value(module, sizes[3 + axis], specialize);
    if (!value) return std::nullopt;
    size[axis] = *value;
  }
  return size;
}

}  // namespace shadermend
