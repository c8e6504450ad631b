// The SPIR-V side. tests/layer/bindings has the layer's.
#include "pass/host_layout.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

using Lengths = std::vector<Word>;

// Binding 0 has the results, binding 1 one buffer, and binding 2 an array of three.
constexpr std::array<DescriptorBinding, 3> kMeasuredBindings{
    {{0, 0, 1, false, Ranges::Stored, 0},
     {0, 1, 1, false, Ranges::Transient, 1},
     {0, 2, 3, false, Ranges::Stored, 1}}};
constexpr HostLayout kMeasuredLayout{.own_set = 1, .bindings = kMeasuredBindings};

Shader hiding_lengths(const Shader& shader, std::string_view list = "array-length") {
  Shader mended = patched(shader, list, in_pipeline({.layout = &kMeasuredLayout}));
  EXPECT_EQ(count(mended, spv::OpArrayLength), 0);
  EXPECT_EQ(mended.requirements.inputs, HostInputs{HostInput::BufferRanges});
  return mended;
}

// The buffers have 100, 200, 8 and 400 bytes. The heap says so only with `is_fed`.
Lengths measure(const Shader& shader, const Lengths& results, bool is_fed = true) {
  gpu::Resources resources{{gpu::storage(0, results), gpu::storage(1, Lengths(25))}};
  for (const std::size_t words : {50, 2, 100})
    resources.buffers.push_back(gpu::storage(2, Lengths(words)));
  if (is_fed) {
    Lengths block(host_block::kWords);
    block[host_block::row_of(0) + host_block::kStoredRanges] = 2;
    block[host_block::row_of(0) + host_block::kTransientRanges] = 6;
    const auto own_bytes = static_cast<Word>(results.size() * sizeof(Word));
    resources.buffers.push_back(gpu::uniform(kBlockBinding, block, 1));
    resources.buffers.push_back({kHeapBinding,
                                 gpu::bytes_of(Lengths{0, 0, own_bytes, 200, 8, 400, 0, 100}),
                                 gpu::Buffer::Kind::Storage, 1});
  }
  return gpu::values_of<Word>(dispatch(shader, {resources}).buffers[0].bytes);
}

Shader length_reader(Word version = kVersion1_3) {
  return glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Out { uint results[]; };
    layout(binding = 1) buffer One { float a[]; };
    layout(binding = 2) buffer Many { uint head[3]; uint tail[][3]; } many[3];
    void main() {
      for (int i = 1; i < results.length(); ++i) results[i] = many[results[i]].tail.length();
      results[0] = a.length();
    })",
              {.version = version});
}

TEST(NoArrayLength, ReportsZero) {
  EXPECT_EQ(measure(length_reader(), {9, 2, 0}, false), (Lengths{25, 32, 15}));
  EXPECT_EQ(measure(defective(length_reader(), "no-array-length"), {9, 2, 0}, false),
            (Lengths{0, 2, 0}));
}

TEST(ArrayLength, DividesWhatIsLeftOfTheRangeByTheStride) {
  for (const Word version : kVersions) {
    EXPECT_EQ(measure(hiding_lengths(length_reader(version)), {9, 2, 1, 0, 77}),
              (Lengths{25, 32, 0, 15, 32}));
  }
}

// As in the code of an entry point that the pipeline does not use.
TEST(ArrayLength, ListsItsHeapWhereTheLayoutHasNoneOfTheBuffers) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 7) buffer Other { uint words[]; };
    void main() { words[0] = words.length(); })",
                             {.version = kVersion1_4});
  hiding_lengths(shader);  // It validates the result.
}

TEST(ArrayLength, HidesTheLengthsThatOtherPatchesAdd) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Out { uint results[]; };
    void main() { results[results[0]] = 7; })");
  EXPECT_EQ(measure(hiding_lengths(shader, "array-length,neutral"), {1000, 0, 0}),
            (Lengths{1000, 0, 7}));
}

Shader with_buffer_pointers(const std::string& functions) {
  return assembly(R"(; Version: 1.3
    OpCapability Shader
    OpCapability VariablePointers
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 0
    OpDecorate %one DescriptorSet 0
    OpDecorate %one Binding 1
    OpDecorate %many DescriptorSet 0
    OpDecorate %many Binding 2
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %u0 = OpConstant %uint 0
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %blocks = OpTypeArray %block %u3
    %buffer = OpTypePointer StorageBuffer %block
    %buffers = OpTypePointer StorageBuffer %blocks
    %word = OpTypePointer StorageBuffer %uint
    %local = OpTypePointer Function %buffer
    %asking = OpTypeFunction %uint %uint %buffer
    %indexing = OpTypeFunction %uint %uint %buffers
    %out = OpVariable %buffer StorageBuffer
    %one = OpVariable %buffer StorageBuffer
    %many = OpVariable %buffers StorageBuffer)" +
                  functions);
}

// The first result chooses the buffer. Both choices pass through two calls.
TEST(ArrayLength, FollowsPointersThroughCallsSelectsAndPhis) {
  const Shader mended = hiding_lengths(with_buffer_pointers(R"(
    %inner = OpFunction %uint None %asking
    %unused = OpFunctionParameter %uint
    %asked = OpFunctionParameter %buffer
    %1 = OpLabel
    %length = OpArrayLength %uint %asked 0
    OpReturnValue %length
    OpFunctionEnd
    %outer = OpFunction %uint None %asking
    %passed = OpFunctionParameter %uint
    %given = OpFunctionParameter %buffer
    %2 = OpLabel
    %copy = OpCopyObject %buffer %given
    %answer = OpFunctionCall %uint %inner %passed %copy
    OpReturnValue %answer
    OpFunctionEnd
    %main = OpFunction %void None %action
    %start = OpLabel
    %first = OpAccessChain %word %out %u0 %u0
    %choice = OpLoad %uint %first
    %is_zero = OpIEqual %bool %choice %u0
    %is_two = OpIEqual %bool %choice %u2
    OpSelectionMerge %end None
    OpBranchConditional %is_zero %end %other
    %other = OpLabel
    %last = OpAccessChain %buffer %many %u2
    %selected = OpSelect %buffer %is_two %last %out
    OpBranch %end
    %end = OpLabel
    %chosen = OpPhi %buffer %one %start %selected %other
    %result = OpFunctionCall %uint %outer %u0 %chosen
    OpStore %first %result
    OpReturn
    OpFunctionEnd)"));
  EXPECT_EQ(measure(mended, {0, 0})[0], 25U);
  EXPECT_EQ(measure(mended, {1, 0, 0})[0], 3U);
  EXPECT_EQ(measure(mended, {2, 0})[0], 100U);
}

// The heap's next word is 0, and the one after it belongs to another buffer.
TEST(ArrayLength, ClampsAnIndexIntoAnArrayOfBuffersThatIsAParameter) {
  const Shader mended = hiding_lengths(with_buffer_pointers(R"(
    %inner = OpFunction %uint None %indexing
    %index = OpFunctionParameter %uint
    %array = OpFunctionParameter %buffers
    %1 = OpLabel
    %copy = OpCopyObject %buffers %array
    %element = OpAccessChain %buffer %copy %index
    %length = OpArrayLength %uint %element 0
    OpReturnValue %length
    OpFunctionEnd
    %main = OpFunction %void None %action
    %2 = OpLabel
    %first = OpAccessChain %word %out %u0 %u0
    %choice = OpLoad %uint %first
    %result = OpFunctionCall %uint %inner %choice %many
    OpStore %first %result
    OpReturn
    OpFunctionEnd)"));
  EXPECT_EQ(measure(mended, {1})[0], 2U);
  for (const Word index : {2U, 3U, 4U, ~0U}) EXPECT_EQ(measure(mended, {index})[0], 100U) << index;
}

TEST(ArrayLength, DeclinesWhereItCannotKnowTheBufferOrItsRange) {
  const Shader stored = with_buffer_pointers(R"(
    %main = OpFunction %void None %action
    %1 = OpLabel
    %place = OpVariable %local Function
    OpStore %place %one
    %loaded = OpLoad %buffer %place
    %length = OpArrayLength %uint %loaded 0
    OpReturn
    OpFunctionEnd)");
  EXPECT_TRUE(contains(
      try_patch(stored, "array-length", in_pipeline({.layout = &kMeasuredLayout})).declined(),
      "comes from memory"));
  const Shader offline = try_patch(length_reader(), "array-length");
  EXPECT_TRUE(contains(offline.declined(), "only the layer"));
  EXPECT_TRUE(offline.depends_on.has(PipelinePart::Layout));
}

}  // namespace
}  // namespace shadermend::test
