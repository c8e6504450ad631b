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

// Runs `body` on a buffer with n, r, two more words and `words` words of the array `v`, each of
// which holds its own number. Returns r and the array.
std::vector<Word> on_words(const std::string& array, const std::string& body, Word n, Word words,
                           const char* list, Word version) {
  const Shader shader = glsl(Stage::Compute,
                             "struct Pair { uint a; uint b[3]; };"
                             "layout(binding = 0) buffer Data { uint n; uint r; uint pad[2]; " +
                                 array +
                                 "; };"
                                 "void main() { " +
                                 body + " }",
                             {.version = version});
  std::vector<Word> buffer{n, 0, 0, 0};
  for (Word word = 0; word < words; ++word) buffer.push_back(word);
  buffer = run_on(patched(shader, list), buffer);
  buffer[3] = buffer[1];
  return {buffer.begin() + 3, buffer.end()};
}

TEST(ClampIndex, KeepsAnAccessToAPartlyPresentLastElement) {
  const std::vector<Word> expected{9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 77};
  for (const auto& [array, body] :
       {std::pair{"uvec4 v[]", "r = v[n / 4][n % 4]; v[n / 4][n % 4] = 77;"},
        {"Pair v[]", "r = atomicExchange(v[n / 4].b[0], 77);"},
        {"uint v[][2][2]", "r = v[n / 4][0][n % 2]; v[2][0][1] = 77;"},
        {"mat2 v[]",
         "r = floatBitsToUint(v[n / 4][0].y); v[n / 4][0].y = uintBitsToFloat(n + 68);"}}) {
    for (const auto& [list, version] :
         {std::pair{"clamp-index", kVersion1_0}, {"neutral", kVersion1_6}}) {
      EXPECT_EQ(on_words(array, body, 9, 10, list, version), expected) << array << ", " << list;
    }
  }
}

TEST(ClampIndex, ClampsToTheLastWholeElement) {
  const auto read = [](Word n, Word words) {
    return on_words("uvec4 v[]", "r = v[n].y;", n, words, "clamp-index", kVersion1_3)[0];
  };
  EXPECT_EQ(read(2, 8), 5);
  EXPECT_EQ(read(3, 10), 5);
  EXPECT_EQ(read(~Word{0}, 10), 1);
}

TEST(ClampIndex, KeepsAnElementThatLacksOnlyItsPadding) {
  EXPECT_EQ(
      on_words("uvec3 v[]", "uvec3 all = v[n]; r = all.z;", 1, 7, "clamp-index", kVersion1_3)[0],
      6);
}

TEST(ClampIndex, KeepsAPartlyPresentElementInAnArrayOfBuffers) {
  const Shader mended = patched(glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { int k; };
    layout(binding = 1) buffer Part { ivec2 a[]; } parts[2];
    void main() { k = parts[k].a[k].x; })",
                                     {.version = kVersion1_6}),
                                "clamp-index");
  need("shaderStorageBufferArrayDynamicIndexing");
  const gpu::Resources after = dispatch(
      mended,
      {{{gpu::storage<int>(0, {1}), gpu::storage<int>(1, {1}), gpu::storage<int>(1, {2, 3, 4})}}});
  EXPECT_EQ(gpu::values_of<int>(after.buffers[0].bytes)[0], 4);
}

TEST(ClampIndex, KeepsHalfOfALastWord) {
  const Shader mended = patched(glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { uint k; u16vec2 a[]; };
    void main() { k = uint(a[k].x); })"),
                                "clamp-index");
  EXPECT_EQ(run_on<std::uint16_t>(mended, {1, 0, 5, 6, 7})[0], 7);
  EXPECT_EQ(run_on<std::uint16_t>(mended, {1, 0, 5, 6})[0], 5);
}

TEST(ClampIndex, LeavesABufferArrayThatIsDeclaredWithOneElement) {
  const Shader shader = glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { uint k; uint a[1]; };
    void main() { uint own[2] = {k, 2}; k = a[own[k]]; })");
  const Shader mended = patched(shader, "clamp-index");
  EXPECT_EQ(mended.sites(), 1);
  EXPECT_EQ(run_on<Word>(mended, {1, 10, 11, 12})[0], 12);
}

TEST(ClampIndex, LeavesAnAddressOnePastTheEnd) {
  const Shader shader =
      by_hand(R"(
    %base = OpUConvert %ulong %x
    %block = OpConvertUToPtr %to_block %base
    %end = OpAccessChain %to_word %block %0u %4u
    %address = OpConvertPtrToU %ulong %end
    %distance = OpISub %ulong %address %base
    %bytes = OpUConvert %uint %distance
    OpStore %out %bytes
    OpReturn)",
              {.version = "1.5",
               .capabilities = "OpCapability Int64\nOpCapability PhysicalStorageBufferAddresses",
               .memory_model = "PhysicalStorageBuffer64 GLSL450",
               .decorations = R"(OpDecorate %Four ArrayStride 4
    OpDecorate %Block Block
    OpMemberDecorate %Block 0 Offset 0)",
               .globals = R"(%ulong = OpTypeInt 64 0
    %Four = OpTypeArray %uint %4u
    %Block = OpTypeStruct %Four
    %to_block = OpTypePointer PhysicalStorageBuffer %Block
    %to_word = OpTypePointer PhysicalStorageBuffer %uint)"});
  for (const char* list : {"clamp-index", "neutral"}) {
    EXPECT_EQ(run_on<Word>(patched(shader, list), {4096, 0})[1], 16) << list;
  }
}

TEST(ClampIndex, LeavesAPointerThatIsOnlyABound) {
  const Shader shader = by_hand(R"(
    %end = OpAccessChain %in_buffer %data %0u %x
    %words_between = OpPtrDiff %uint %end %in
    OpStore %out %words_between
    OpReturn)",
                                {.version = "1.4",
                                 .capabilities = "OpCapability VariablePointersStorageBuffer",
                                 .decorations = "OpDecorate %in_buffer ArrayStride 4"});
  EXPECT_EQ(run_on<Word>(patched(shader, "clamp-index"), {3, 0, 0})[1], 3);
}

TEST(ClampIndex, FollowsTheRobustnessOfEachKindOfBuffer) {
  for (const Word version : kVersions) {
    const Shader shader = glsl(Stage::Compute, R"(
      layout(binding = 0) buffer Data { uint k; uint a[]; };
      layout(binding = 1) uniform Table { uint b[4]; };
      void main() { k = a[k] + a[k + 1] + b[k]; })",
                               {.version = version});
    const auto sites = [&](bool on_device, std::optional<bool> storage,
                           std::optional<bool> uniform) {
      Context context =
          in_pipeline({.robust_storage_buffers = storage, .robust_uniform_buffers = uniform});
      context.robust_buffers = on_device;
      return try_patch(shader, "clamp-index", context).sites();
    };
    EXPECT_EQ(sites(false, {}, {}), 3);
    EXPECT_EQ(sites(false, true, {}), 1);
    EXPECT_EQ(sites(false, {}, true), 2);
    EXPECT_EQ(sites(true, {}, {}), 0);
    EXPECT_EQ(sites(true, false, {}), 2);
    EXPECT_EQ(sites(true, {}, false), 1);
  }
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

TEST(ClampIndex, LeavesIndicesThatHaveTooFewBitsToBeOutOfRange) {
  const auto indexing = [](const std::string& sum) {
    return glsl(Stage::Compute,
                "layout(binding = 0) buffer Data { uint k; uint a[4]; };"
                "void main() { k = " +
                    sum + "; }");
  };
  const Shader safe = indexing(
      "a[k >> 30] + a[bitfieldExtract(k, 5, 2)] + a[k > 9u ? 3 : 1] + a[int(k & 3u)] +"
      "a[clamp(k, 1u, 3u)]");
  EXPECT_FALSE(try_patch(safe, "clamp-index").changed);
  const Shader almost = patched(
      indexing("a[k >> 29] + a[int(k) >> 30] + a[bitfieldExtract(k, 5, 3)] + a[k > 9u ? 4 : 1] +"
               "a[bitfieldExtract(int(k), 5, 2)] + a[int(k & 4u)] + a[clamp(k, 1u, 4u)]"),
      "clamp-index");
  EXPECT_EQ(almost.sites(), 7);
  EXPECT_EQ(run_on<Word>(almost, {~0U, 1, 10, 100, 1000})[0], 5002);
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

TEST(ClampIndex, DeclinesAShaderWhoseOnlyIndexHasNoBound) {
  const Shader shader = glsl(Stage::Compute, R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Words { uint at[]; };
    layout(push_constant) uniform Pushed { Words words; uint n; };
    void main() { words.at[n] = 1; })");
  EXPECT_TRUE(contains(try_patch(shader, "clamp-index").declined(), "buffer address"));
}

}  // namespace
}  // namespace shadermend::test
