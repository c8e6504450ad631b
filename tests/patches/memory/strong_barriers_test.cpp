#include <numeric>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr Word kStrong = 0x948;    // AcquireRelease of uniform, workgroup and image memory.
constexpr Word kFlushes = 0x6000;  // MakeAvailable and MakeVisible.

using Operands = std::vector<std::vector<Word>>;

// The values of the scopes and the semantics of each such barrier.
Operands barriers(const Shader& shader, spv::Op op) {
  Operands found;
  for (const Words barrier : instructions(shader, op)) {
    found.emplace_back();
    for (const Id id : barrier.subspan(1)) {
      for (const Words constant : instructions(shader, spv::OpConstant)) {
        if (constant[2] == id) found.back().push_back(constant[3]);
      }
    }
  }
  return found;
}

Shader scoped(std::string_view body, const std::string& declarations = {}) {
  return compute<Word>(
      "result = 0;" + std::string(body),
      {.declarations = "#extension GL_KHR_memory_scope_semantics : require\n" + declarations});
}

TEST(StrongBarriers, OrdersBuffersAcrossABarrierAndKeepsTheOldConstant) {
  // 264 is also the semantics of barrier().
  const Shader shader = glsl(Stage::Compute, R"(
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Data { uint data[]; };
    void main() {
      uint i = gl_LocalInvocationID.x;
      data[i] += 264u;
      barrier();
      data[32 + i] = data[31 - i];
    })");
  const Shader mended = patched(shader, "strong-barriers");
  EXPECT_EQ(barriers(mended, spv::OpControlBarrier),
            (Operands{{spv::ScopeWorkgroup, spv::ScopeWorkgroup, kStrong}}));
  std::vector<Word> data(64);
  std::iota(data.begin(), data.end(), 0);
  data = run_on(mended, data);
  for (Word i = 0; i < 32; ++i) EXPECT_EQ(data[32 + i], 264 + 31 - i);
}

TEST(StrongBarriers, NeverTurnsAMemoryBarrierIntoAWait) {
  const Shader shader = compute<Word>("if (x == 1) memoryBarrierShared(); result = x + 1;");
  const Shader mended = patched(shader, "strong-barriers");
  EXPECT_EQ(count(mended, spv::OpControlBarrier), 0);
  EXPECT_EQ(barriers(mended, spv::OpMemoryBarrier), (Operands{{spv::ScopeDevice, kStrong}}));
  EXPECT_EQ(execute(mended, std::vector<Word>{0, 1, 2}), (std::vector<Word>{1, 2, 3}));
}

TEST(StrongBarriers, WidensAMemoryScopeThatMissesThoseWhoWait) {
  const Shader shader = scoped(
      "controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,"
      "               gl_SemanticsAcquire);"
      "controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, 0, 0);");
  EXPECT_EQ(barriers(patched(shader, "strong-barriers"), spv::OpControlBarrier),
            (Operands{{spv::ScopeWorkgroup, spv::ScopeWorkgroup, kStrong},
                      {spv::ScopeSubgroup, spv::ScopeSubgroup, kStrong}}));
}

TEST(StrongBarriers, FlushesUnderTheVulkanMemoryModel) {
  const Shader shader = scoped("controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);",
                               "#pragma use_vulkan_memory_model\n");
  EXPECT_EQ(barriers(patched(shader, "strong-barriers"), spv::OpControlBarrier),
            (Operands{{spv::ScopeWorkgroup, spv::ScopeWorkgroup, kStrong | kFlushes}}));
}

TEST(StrongBarriers, GivesTessellationControlAScopeThatItMayUse) {
  const Shader mended = patched(tess_control("memoryBarrier(); barrier();"), "strong-barriers");
  EXPECT_EQ(barriers(mended, spv::OpControlBarrier),
            (Operands{{spv::ScopeWorkgroup, spv::ScopeDevice, kStrong}}));
  const Picture picture = draw({mended, tess_evaluation(), fragment("color = vec4(1, 2, 3, 4);")});
  EXPECT_EQ(picture.at(1, 1), (Vec4{1, 2, 3, 4}));
}

TEST(StrongBarriers, LeavesAStrongOne) {
  const Shader shader = scoped(
      "memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared |"
      "              gl_StorageSemanticsImage, gl_SemanticsAcquireRelease);");
  EXPECT_FALSE(try_patch(shader, "strong-barriers").changed);
}

TEST(StrongBarriers, BringsNoDeviceScopeToAModuleWithoutIt) {
  const Shader same = try_patch(tess_control("barrier();"), "strong-barriers");
  EXPECT_FALSE(same.changed);
  EXPECT_TRUE(contains(same.declined(), "Device scope"));
}

TEST(StrongBarriers, ABarrierThatItLeavesBesideOneThatItChangesIsARemark) {
  const Shader partly =
      patched(tess_control("barrier(); controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, 0, 0);",
                           {"#extension GL_KHR_memory_scope_semantics : require\n"}),
              "strong-barriers");
  EXPECT_EQ(partly.sites(), 1);
  EXPECT_EQ(partly.declined(), "");
  EXPECT_TRUE(contains(partly.remark(), "Device scope"));
}

}  // namespace
}  // namespace shadermend::test
