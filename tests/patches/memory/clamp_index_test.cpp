#include <algorithm>

#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// `body` reads 10 more than the index x, from something with `length` elements.
void expect_clamped(const Shader& shader, int length) {
  const auto reference = [&](int x) { return 10 + std::clamp(x, 0, length - 1); };
  const std::vector<int> indices = joined(edges_and_random<int>(40), {-2, 2, 3, 4, 5, 6, 7});
  EXPECT_TRUE(computes(patched(shader, "clamp-index"), reference, indices));
}

TEST(ClampIndex, ClampsArraysVectorsAndMatrices) {
  for (const bool optimize : {false, true}) {
    for (const char* body :
         {"int a[3] = {10, 11, 12}; result = a[x];", "ivec3 v = ivec3(10, 11, 12); result = v[x];",
          "result = (ivec3(10, 11, 12) + int(i >> 20))[uint(x)];",
          "mat3x2 m = mat3x2(0, 10, 0, 11, 0, 12); result = int(m[x].y);",
          "int a[2][3] = {{10, 11, 12}, {0, 0, 0}}; result = a[-int(i & 7)][x];"}) {
      SCOPED_TRACE(body);
      expect_clamped(compute<int>(body, {.optimize = optimize}), 3);
    }
  }
}

TEST(ClampIndex, KeepsAWriteFromTheNextMember) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { int k; int a[2]; int after; };
    void main() { a[k] = 7; })");
  const Shader mended = patched(shader, "clamp-index");
  EXPECT_EQ(mended.sites(), 1);
  EXPECT_EQ(run_on<int>(mended, {2, 0, 0, 0}), (std::vector{2, 0, 7, 0}));
  EXPECT_EQ(run_on<int>(mended, {-1, 0, 0, 0}), (std::vector{-1, 7, 0, 0}));
}

TEST(ClampIndex, FollowsASpecializedLength) {
  Shader shader =
      compute<int>("int a[n]; for (int k = 0; k < n; ++k) a[k] = 10 + k; result = a[x];",
                   {.declarations = "layout(constant_id = 0) const int n = 2;"});
  shader.constants = {{0, 6}};
  expect_clamped(shader, 6);
}

TEST(ClampIndex, AsksForTheLengthOfARunTimeArray) {
  for (const Word version : kVersions) {
    const Shader mended = patched(glsl(Stage::Compute, R"(
      layout(binding = 0) buffer Data { int k; int got; int far; int a[]; };
      void main() { got = a[k]; far = a[1000]; })",
                                       {.version = version}),
                                  "clamp-index");
    for (const auto& [index, expected] : {std::pair{-5, 10}, {1, 11}, {3, 12}, {INT32_MAX, 12}}) {
      EXPECT_EQ(run_on<int>(mended, {index, 0, 0, 10, 11, 12}),
                (std::vector{index, expected, 12, 10, 11, 12}));
    }
  }
}

TEST(ClampIndex, TakesIndexZeroOfAnEmptyArray) {
  // Half an element fits, so the length is 0 and yet the first word can be read.
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { int k; int got; ivec2 a[]; };
    void main() { got = a[k].x; })");
  EXPECT_EQ(run_on<int>(patched(shader, "clamp-index"), {9, 0, 42})[1], 42);
}

// Word 0 of the buffer indexes the buffer itself, and then a vector, as an integer of this width.
void expect_width(const std::string& width) {
  const Shader mended = patched(by_hand(R"(
    %index = OpSConvert %narrow %x
    %array = OpAccessChain %to_words %data %0u
    %copy = OpCopyObject %to_words %array
    %element = OpAccessChain %in_buffer %copy %index
    %read = OpLoad %uint %element
    %pair = OpVectorInsertDynamic %uvec2 %zeros %read %index
    %low = OpCompositeExtract %uint %pair 0
    %high = OpCompositeExtract %uint %pair 1
    OpStore %in %low
    OpStore %out %high
    OpReturn)",
                                        {.capabilities = "OpCapability Int" + width,
                                         .globals = "%narrow = OpTypeInt " + width + R"( 0
    %to_words = OpTypePointer StorageBuffer %words
    %uvec2 = OpTypeVector %uint 2
    %zeros = OpConstantNull %uvec2)"}),
                                "clamp-index");
  EXPECT_EQ(run_on<int>(mended, {100, 5, 6, 7}), (std::vector{0, 7, 6, 7}));
  EXPECT_EQ(run_on<int>(mended, {-3, 5, 6, 7}), (std::vector{-3, 0, 6, 7}));
}

TEST(ClampIndex, TakesEightBitIndicesAsSigned) { expect_width("8"); }
TEST(ClampIndex, TakesSixteenBitIndicesAsSigned) { expect_width("16"); }
TEST(ClampIndex, TakesSixtyFourBitIndicesAsSigned) { expect_width("64"); }

TEST(ClampIndex, ClampsTheDescriptorBeforeAskingForItsLength) {
  const Shader mended = patched(glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { int k; };
    layout(binding = 1) buffer Part { int a[]; } parts[2];
    void main() { k = parts[k].a[k]; })"),
                                "clamp-index");
  need("shaderStorageBufferArrayDynamicIndexing");
  const gpu::Resources after = dispatch(
      mended,
      {{{gpu::storage<int>(0, {9}), gpu::storage<int>(1, {1}), gpu::storage<int>(1, {2, 3, 4})}}});
  EXPECT_EQ(gpu::values_of<int>(after.buffers[0].bytes)[0], 4);
}

TEST(ClampIndex, KeepsNonUniformAndLeavesUnsizedDescriptorArrays) {
  const auto indexing = [](const std::string& size) {
    return glsl(Stage::Compute, "layout(binding = 0) buffer Part { int k; int a[]; } parts[" +
                                    size +
                                    "]; void main() { int k = parts[0].k;"
                                    "parts[nonuniformEXT(k)].a[k] = 1; }");
  };
  const auto is_non_uniform = [](const Shader& shader, Id id) {
    return std::ranges::any_of(instructions(shader, spv::OpDecorate), [&](Words decoration) {
      return decoration[1] == id && decoration[2] == spv::DecorationNonUniform;
    });
  };
  const Shader sized = patched(indexing("4"), "clamp-index");
  EXPECT_EQ(sized.sites(), 2);
  EXPECT_TRUE(is_non_uniform(sized, instructions(sized, spv::OpAccessChain).back()[4]));
  const Shader unsized = patched(indexing(""), "clamp-index");
  EXPECT_EQ(unsized.sites(), 1);
  EXPECT_TRUE(is_non_uniform(unsized, instructions(unsized, spv::OpArrayLength).at(0)[3]));
}

TEST(ClampIndex, LeavesIndicesThatAreKnownToBeInRange) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { uint k; uint a[4]; uint rest[]; };
    void main() { k = a[3] + a[k & 3u] + a[k % 4u] + a[min(k, 3u)] + rest[0]; })");
  EXPECT_FALSE(try_patch(shader, "clamp-index").changed);
  const Shader almost = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { uint k; uint a[4]; };
    void main() { k = a[k & 4u] + a[k % 5u] + a[min(k, 4u)] + a[min(int(k), 3)]; })");
  EXPECT_EQ(patched(almost, "clamp-index").sites(), 4);
}

TEST(ClampIndex, MendsAConstantIndex) {
  const Shader shader = by_hand(R"(
    %element = OpAccessChain %in_function %local %5u
    %read = OpLoad %uint %element
    OpStore %out %read
    OpReturn)",
                                {.globals = R"(%Pair = OpTypeArray %uint %2u
    %to_pair = OpTypePointer Function %Pair
    %pair = OpConstantComposite %Pair %3u %4u)",
                                 .locals = "%local = OpVariable %to_pair Function %pair"});
  EXPECT_EQ(run_on<Word>(patched(shader, "clamp-index"), {0, 0})[1], 4);
}

TEST(ClampIndex, DoesNotAskAVariablePointerForItsLength) {
  const Shader shader = by_hand(R"(
    %chosen = OpSelect %to_data %true %data %data
    %element = OpAccessChain %in_buffer %chosen %0u %x
    OpStore %element %x
    OpReturn)",
                                {.capabilities = "OpCapability VariablePointersStorageBuffer"});
  // The one site is %out.
  EXPECT_EQ(count(patched(shader, "clamp-index"), spv::OpArrayLength), 1);
}

TEST(ClampIndex, LeavesATessellationInvocationItsOwnVertex) {
  const Shader mended = patched(tess_control(), "clamp-index");
  EXPECT_EQ(mended.sites(), 2);  // The two inputs.
  const Picture picture = draw({mended, tess_evaluation(), fragment("color = vec4(uv, 0, 1);")});
  EXPECT_TRUE(matches(picture.at(1, 2), Vec4{0.375F, 0.625F, 0, 1}, {1e-5}));
}

}  // namespace
}  // namespace shadermend::test
