#include <fmt/core.h>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

using gpu::Extent;
using Ids = Vec<Word, 8>;  // Global, index, local, 0.
constexpr Extent kSize{4, 3, 2};
constexpr Extent kGroups{2, 3, 2};

Shader recorder(std::string_view layout, Word version = kVersion1_3) {
  return glsl(Stage::Compute, "layout(" + std::string(layout) + R"() in;
    layout(binding = 0) buffer Out { uint used; uint pad[7]; uvec4 ids[]; };
    uvec3 global() { return uvec3(gl_GlobalInvocationID.xy, gl_GlobalInvocationID[2]); }
    void main() {
      uint slot = 2 * atomicAdd(used, 1);
      ids[slot] = uvec4(global(), gl_LocalInvocationIndex);
      ids[slot + 1] = uvec4(gl_LocalInvocationID, 0);
    })",
              {.version = version});
}

std::vector<Ids> expected(Extent base = {}) {
  std::vector<Ids> all;
  for (Word z = 0; z < kSize[2] * kGroups[2]; ++z) {
    for (Word y = 0; y < kSize[1] * kGroups[1]; ++y) {
      for (Word x = 0; x < kSize[0] * kGroups[0]; ++x) {
        all.push_back({x + 4 * base[0], y + 3 * base[1], z + 2 * base[2],
                       z % 2 * 12 + y % 3 * 4 + x % 4, x % 4, y % 3, z % 2, 0});
      }
    }
  }
  std::sort(all.begin(), all.end());
  return all;
}

std::vector<Ids> recorded(const Shader& shader, Extent base = {}) {
  std::vector<Ids> all = run_on(shader, std::vector<Ids>(1 + expected().size()), kGroups, base);
  all.erase(all.begin());
  std::sort(all.begin(), all.end());
  return all;
}

constexpr std::string_view kFixed = "local_size_x = 4, local_size_y = 3, local_size_z = 2";
constexpr std::string_view kNoDerivedBuiltins = "no-derived-builtins";

TEST(ComputeBuiltins, MendsADriverThatLacksThem) {
  for (const Word version : kVersions) {
    const Shader shader = recorder(kFixed, version);
    const Shader mended = patched(shader, "compute-builtins");
    EXPECT_EQ(count(mended, spv::BuiltInGlobalInvocationId), 0);
    EXPECT_EQ(count(mended, spv::BuiltInLocalInvocationIndex), 0);
    EXPECT_NE(recorded(defective(shader, kNoDerivedBuiltins)), expected());
    EXPECT_EQ(recorded(defective(mended, kNoDerivedBuiltins)), expected());
  }
}

TEST(ComputeBuiltins, NumbersAWorkgroupThatIsFlatAlongAnyAxes) {
  for (Word axes = 0; axes < 8; ++axes) {
    const Extent size{(axes & 1) != 0 ? 4U : 1U, (axes & 2) != 0 ? 3U : 1U, axes > 3 ? 2U : 1U};
    const Shader shader = recorder(fmt::format(
        "local_size_x = {}, local_size_y = {}, local_size_z = {}", size[0], size[1], size[2]));
    const Shader mended = defective(patched(shader, "compute-builtins"), kNoDerivedBuiltins);
    const std::vector<Ids> all = run_on(mended, std::vector<Ids>(1 + size[0] * size[1] * size[2]));
    ASSERT_EQ(all[0][0], all.size() - 1);
    for (const Ids& ids : std::span(all).subspan(1)) {
      EXPECT_EQ(ids[3], (ids[6] * size[1] + ids[5]) * size[0] + ids[4]) << axes;
    }
  }
}

TEST(ComputeBuiltins, CanStartFromTheIndex) {
  const Shader mended = patched(recorder(kFixed), "compute-builtins:from=local-index");
  EXPECT_EQ(count(mended, spv::BuiltInGlobalInvocationId), 0);
  EXPECT_EQ(count(mended, spv::BuiltInLocalInvocationId), 0);
  EXPECT_EQ(recorded(mended), expected());
}

TEST(ComputeBuiltins, FollowsSpecializedSizes) {
  for (const Word version : kVersions) {
    for (const char* list : {"compute-builtins", "compute-builtins:from=local-index"}) {
      Shader shader =
          recorder("local_size_x_id = 7, local_size_y_id = 8, local_size_z = 2", version);
      shader.constants = {{7, 4}, {8, 3}};
      EXPECT_EQ(recorded(patched(shader, list)), expected()) << list << " " << std::hex << version;
    }
  }
}

TEST(ComputeBuiltins, CountsTheDispatchBaseOnce) {
  const Shader mended =
      defective(patched(recorder(kFixed), "compute-builtins"), kNoDerivedBuiltins);
  EXPECT_EQ(recorded(mended, {5, 1, 2}), expected({5, 1, 2}));
}

// out[global.x] = index + 10, with signed builtins, in a function that two entry points share.
std::string two_entry_points(std::string_view decoration) {
  return R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %two "two" %global %index
    OpEntryPoint GLCompute %three "three" %global %index
    OpExecutionMode %two LocalSize 2 1 1
    OpExecutionMode %three LocalSize 3 1 1
    OpDecorate %global BuiltIn GlobalInvocationId
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %array ArrayStride 4
    OpDecorate %block BufferBlock
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 0
    )" + std::string(decoration) +
         R"(
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %ivec3 = OpTypeVector %int 3
    %zero = OpConstant %int 0
    %one = OpConstant %int 1
    %four = OpConstant %int 4
    %ten = OpConstant %int 10
    %size = OpConstantComposite %ivec3 %four %one %one
    %array = OpTypeRuntimeArray %int
    %block = OpTypeStruct %array
    %to_block = OpTypePointer Uniform %block
    %to_int = OpTypePointer Uniform %int
    %in3 = OpTypePointer Input %ivec3
    %in = OpTypePointer Input %int
    %out = OpVariable %to_block Uniform
    %global = OpVariable %in3 Input
    %index = OpVariable %in Input
    %shared = OpFunction %void None %fn
    %1 = OpLabel
    %to_x = OpInBoundsAccessChain %in %global %zero
    %x = OpLoad %int %to_x
    %i = OpLoad %int %index
    %sum = OpIAdd %int %i %ten
    %slot = OpAccessChain %to_int %out %zero %x
    OpStore %slot %sum
    OpReturn
    OpFunctionEnd
    %two = OpFunction %void None %fn
    %2 = OpLabel
    %3 = OpFunctionCall %void %shared
    OpReturn
    OpFunctionEnd
    %three = OpFunction %void None %fn
    %4 = OpLabel
    %5 = OpFunctionCall %void %shared
    OpReturn
    OpFunctionEnd)";
}

std::vector<int> two_groups(const Shader& shader, std::string_view entry) {
  return run_on(with_entry(defective(shader, kNoDerivedBuiltins), entry), std::vector<int>(8),
                {2, 1, 1});
}

TEST(ComputeBuiltins, EachEntryPointUsesItsOwnSize) {
  const Shader mended = patched(assembly(two_entry_points("")), "compute-builtins");
  EXPECT_EQ(two_groups(mended, "two"), (std::vector{10, 11, 10, 11, 0, 0, 0, 0}));
  EXPECT_EQ(two_groups(mended, "three"), (std::vector{10, 11, 12, 10, 11, 12, 0, 0}));
}

TEST(ComputeBuiltins, AWorkgroupSizeConstantOverridesLocalSize) {
  std::string text = two_entry_points("OpDecorate %size BuiltIn WorkgroupSize");
  // Mesa accepts only an unsigned constant.
  text.replace(text.find("OpTypeInt 32 1"), 14, "OpTypeInt 32 0");
  EXPECT_EQ(two_groups(patched(assembly(text), "compute-builtins"), "two"),
            (std::vector{10, 11, 12, 13, 10, 11, 12, 13}));
}

TEST(ComputeBuiltins, WorksInMeshShaders) {
  need("meshShader");
  const Shader shader = mesh("uv[i] = vec2(gl_GlobalInvocationID.x + gl_LocalInvocationIndex);");
  const Shader mended = patched(shader, "compute-builtins");
  EXPECT_EQ(count(mended, spv::BuiltInGlobalInvocationId), 0);
  const Shader show = fragment("color = uv.xyxy;");
  EXPECT_EQ(draw({mended, show}, {.vertices = 3}).colors,
            draw({shader, show}, {.vertices = 3}).colors);
  EXPECT_NE(draw({mended, show}, {.vertices = 3}).colors,
            draw({defective(shader, kNoDerivedBuiltins), show}, {.vertices = 3}).colors);
}

}  // namespace
}  // namespace shadermend::test
