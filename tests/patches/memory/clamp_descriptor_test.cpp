// tests/layer/bindings has the counts that come from real layouts and sets.
#include "pass/host_layout.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

using Picks = std::vector<Word>;

// Each lane replaces its index with the word of that buffer. The last takes a constant index.
Shader heap_reader(Word version = kVersion1_3) {
  return glsl(Stage::Compute, R"(
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 5) in;
    layout(binding = 0) buffer Out { uint picks[]; };
    layout(binding = 1) buffer Heap { uint value; } heap[];
    void main() {
      uint lane = gl_LocalInvocationID.x;
      picks[lane] = lane == 4 ? heap[3].value : heap[nonuniformEXT(picks[lane])].value;
    })",
              {.version = version});
}

// Four buffers hold 10 to 13.
Picks pick(const Shader& shader, const Picks& indices, std::optional<Word> variable_count = {}) {
  gpu::Resources resources{{gpu::storage(0, indices)}};
  for (Word value = 10; value < 14; ++value)
    resources.buffers.push_back(gpu::storage(1, Picks{value}));
  if (variable_count) {
    Picks block(host_block::kWords);
    block[host_block::row_of(0) + host_block::kVariableCount] = *variable_count;
    resources.buffers.push_back(gpu::uniform(kBlockBinding, block, 1));
  }
  return gpu::values_of<Word>(dispatch(shader, {resources}).buffers[0].bytes);
}

TEST(ClampDescriptor, KeepsIndicesBelowAStatedCount) {
  EXPECT_EQ(pick(heap_reader(), {0, 1, 2, 3, 0}), (Picks{10, 11, 12, 13, 13}));
  for (const Word version : kVersions) {
    const Shader mended = patched(heap_reader(version), "clamp-descriptor:count=2");
    EXPECT_TRUE(mended.depends_on.empty());
    EXPECT_EQ(pick(mended, {0, 1, 2, ~0U, 0}), (Picks{10, 11, 11, 11, 11}));
  }
}

TEST(ClampDescriptor, TakesTheLayoutsCountOrTheSets) {
  std::array<DescriptorBinding, 1> bindings{{{0, 1, 3}}};
  HostLayout layout{.own_set = 1, .bindings = bindings};
  const Context context = in_pipeline({.layout = &layout});
  const Shader fixed = patched(heap_reader(), "clamp-descriptor", context);
  EXPECT_TRUE(fixed.requirements.inputs.empty());
  EXPECT_EQ(pick(fixed, {0, 2, 3, 1000, 0}), (Picks{10, 12, 12, 12, 12}));

  bindings[0].is_variable = true;
  const Shader variable = patched(heap_reader(), "clamp-descriptor", context);
  EXPECT_EQ(pick(variable, {0, 2, 3, 1000, 0}, 2), (Picks{10, 11, 11, 11, 11}));
  EXPECT_EQ(pick(variable, {0, 2, 3, 1000, 0}, 0), (Picks{10, 10, 10, 10, 10}));

  layout.refusals = HostRefusals("no set is free");
  const Shader largest = patched(heap_reader(), "clamp-descriptor", context);
  EXPECT_TRUE(contains(largest.remark(), "no set is free"));
  EXPECT_EQ(pick(largest, {0, 2, 3, 1000, 0}), (Picks{10, 12, 12, 12, 12}));
}

TEST(ClampDescriptor, KeepsNonUniform) {
  const Shader mended = patched(heap_reader(), "clamp-descriptor:count=2");
  EXPECT_EQ(count(mended, GLSLstd450UMin), 1);
  EXPECT_EQ(count(mended, spv::DecorationNonUniform),
            count(heap_reader(), spv::DecorationNonUniform) + 1);
}

TEST(ClampDescriptor, TakesANarrowIndexAsSigned) {
  const auto clamps = [](const std::string& mask) {
    const Shader shader = assembly(R"(; Version: 1.5
      OpCapability Shader
      OpCapability Int16
      OpCapability RuntimeDescriptorArray
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %heap
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %heap DescriptorSet 0
      OpDecorate %heap Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %ushort = OpTypeInt 16 0
      %any = OpSpecConstant %ushort 0
      %mask = OpConstant %ushort )" +
                                   mask + R"(
      %sampler = OpTypeSampler
      %samplers = OpTypeRuntimeArray %sampler
      %to_one = OpTypePointer UniformConstant %sampler
      %to_all = OpTypePointer UniformConstant %samplers
      %heap = OpVariable %to_all UniformConstant
      %main = OpFunction %void None %action
      %1 = OpLabel
      %index = OpBitwiseAnd %ushort %any %mask
      %chosen = OpAccessChain %to_one %heap %index
      OpReturn
      OpFunctionEnd)");
    return count(try_patch(shader, "clamp-descriptor:count=1000000"), GLSLstd450UMin);
  };
  EXPECT_EQ(clamps("32767"), 0);
  EXPECT_EQ(clamps("32768"), 1);
}

TEST(ClampDescriptor, NeedsACountOfflineOnlyForAnUnsizedArray) {
  EXPECT_TRUE(contains(try_patch(heap_reader(), "clamp-descriptor").declined(), "count=N"));
  const Shader plain = try_patch(compute("result = x;"), "clamp-descriptor");
  EXPECT_EQ(plain.declined(), "");
  EXPECT_TRUE(plain.depends_on.empty());
}

}  // namespace
}  // namespace shadermend::test
