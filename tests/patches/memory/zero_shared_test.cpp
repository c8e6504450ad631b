#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// `body` adds every element of the shared `declarations` to `sum`, in each of 16 invocations.
Shader summing(const std::string& declarations, const std::string& body,
               Word version = kVersion1_3) {
  return compute<Word>("uint sum = x;" + body + "result = sum;",
                       {.declarations = declarations, .version = version});
}

void expect_zero(const Shader& shader) {
  const std::vector<Word> inputs = random_values<Word>(16);
  EXPECT_NE(execute(defective(shader, "dirty-memory"), inputs), inputs);
  const Shader mended = patched(shader, "zero-shared");
  EXPECT_EQ(count(mended, spv::OpControlBarrier), count(shader, spv::OpControlBarrier) + 1);
  EXPECT_EQ(execute(defective(mended, "dirty-memory"), inputs), inputs);
}

TEST(ZeroShared, ClearsArraysShorterAndLongerThanTheWorkgroup) {
  for (const Word version : kVersions) {
    expect_zero(summing("shared uint a[3]; shared uint b[101];",
                        "for (int k = 0; k < 101; ++k) sum += a[k % 3] + b[k];", version));
  }
}

TEST(ZeroShared, LoopsOnlyOverAnArrayLongerThanTheWorkgroup) {
  for (const int length : {15, 16, 17}) {
    const Shader shader = compute<Word>(
        "result = x; for (int k = 0; k < a.length(); ++k) result += a[k];",
        {.declarations = "shared uint a[" + std::to_string(length) + "];", .lanes = 16});
    expect_zero(shader);
    EXPECT_EQ(count(patched(shader, "zero-shared"), spv::OpLoopMerge), length > 16 ? 2 : 1);
  }
}

TEST(ZeroShared, ClearsScalarsAndNestedTypes) {
  expect_zero(
      summing("struct In { bool b; uvec3 v[5]; mat2 m; };"
              "struct Out { uint n; In in_[3]; }; shared Out s[2][2]; shared uint one;",
              R"(sum += one;
    for (int k = 0; k < 60; ++k) {
      In part = s[k / 30][k / 15 % 2].in_[k / 5 % 3];
      sum += s[k / 30][k % 2].n + uint(part.b) + part.v[k % 5].z + floatBitsToUint(part.m[1].y);
    })"));
}

TEST(ZeroShared, ClearsNarrowAndWideTypes) {
  expect_zero(summing("shared uint8_t a[9]; shared uint16_t b[9]; shared uint64_t c[9];",
                      "for (int k = 0; k < 9; ++k) sum += a[k] + b[k] + uint(c[k] >> 32);"));
}

TEST(ZeroShared, FollowsSpecializedLengthsAndWorkgroupSizes) {
  for (const Word version : kVersions) {
    Shader shader = glsl(Stage::Compute, R"(
      layout(local_size_x_id = 0, local_size_y = 2, local_size_z = 3) in;
      layout(constant_id = 1) const int n = 2;
      shared uint s[n * 2];
      layout(binding = 0) buffer Data { uint dirty; };
      void main() { for (int k = 0; k < n * 2; ++k) atomicOr(dirty, s[k]); })",
                         {.version = version});
    shader.constants = {{0, 5}, {1, 50}};
    EXPECT_EQ(run_on<Word>(defective(shader, "dirty-memory"), {0})[0], 0xCDCDCDCD);
    EXPECT_EQ(run_on<Word>(defective(patched(shader, "zero-shared"), "dirty-memory"), {0})[0], 0);
  }
}

TEST(ZeroShared, HidesAnEarlierWorkgroupsDataAndKeepsThisOnesWrites) {
  const Shader shader = compute<Word>("atomicAdd(s[39], x); barrier(); result = s[39];",
                                      {.declarations = "shared uint s[40];", .lanes = 32});
  const std::vector<Word> twos(32 * 64, 2);
  EXPECT_EQ(execute(patched(shader, "zero-shared"), twos), std::vector<Word>(twos.size(), 64));
}

TEST(ZeroShared, WorksUnderTheVulkanMemoryModel) {
  expect_zero(
      summing("#extension GL_KHR_memory_scope_semantics : require\n"
              "#pragma use_vulkan_memory_model\nshared uint a[20];",
              "for (int k = 0; k < 20; ++k) sum += a[k];"));
}

TEST(ZeroShared, ClearsBlocksThatAlias) {
  expect_zero(
      summing("#extension GL_EXT_shared_memory_block : require\n"
              "shared A { uint a[4]; }; shared B { uvec2 b[9]; };",
              "for (int k = 0; k < 9; ++k) sum += a[k % 4] + b[k].y;", kVersion1_4));
}

TEST(ZeroShared, ClearsAMeshShadersMemory) {
  const Shader shader = mesh("uv[i] = vec2(s[6], 1);", {.declarations = "shared float s[7];"});
  const Shader shown = fragment("color = vec4(uv.x == 0);");
  const Shader mended = patched(shader, "zero-shared");
  EXPECT_EQ(draw({defective(shader, "dirty-memory"), shown}).at(1, 1)[0], 0);
  EXPECT_EQ(draw({defective(mended, "dirty-memory"), shown}).at(1, 1)[0], 1);
}

TEST(ZeroShared, LeavesMemoryThatIsInitializedOrUnused) {
  const Shader shader = summing(
      "#extension GL_EXT_null_initializer : require\n"
      "shared uint a[4] = {}; shared uint unused[4];",
      "sum += a[x];");
  EXPECT_FALSE(try_patch(shader, "zero-shared").changed);
}

// Eight invocations, in four columns and two rows, run `body` and then add up all of `s`.
Shader sharing(const std::string& declarations, const std::string& body) {
  return glsl(Stage::Compute, R"(
    layout(local_size_x = 4, local_size_y = 2) in;
    layout(binding = 0) buffer Data { uint sum; uint limit; };)" +
                                  declarations + R"(
    void main() {
      uint lane = gl_LocalInvocationIndex;
      uvec3 id = gl_LocalInvocationID;)" +
                                  body + R"(
      if (lane == 0) for (int k = 0; k < s.length(); ++k) atomicAdd(sum, s[k]);
    })");
}

Word sum_on_dirty_memory(const Shader& shader) {
  return run_on<Word>(defective(shader, "dirty-memory"), {0, 5})[0];
}

TEST(ZeroShared, LeavesAnArrayThatIsWrittenWholeBeforeABarrier) {
  for (const auto& [length, store, sum] :
       {std::tuple{"8", "s[lane] = 1;", 8},
        {"4", "s[gl_LocalInvocationID.x] = 1;", 4},
        {"8", "uint n = 0; while (n < limit) ++n; s[lane] = n;", 40}}) {
    const Shader shader =
        sharing(std::string("shared uint s[") + length + "];", std::string(store) + "barrier();");
    EXPECT_FALSE(try_patch(shader, "zero-shared").changed) << store;
    EXPECT_EQ(sum_on_dirty_memory(shader), sum) << store;
  }
}

TEST(ZeroShared, ClearsAnArrayThatOnlySeemsToBeWrittenFirst) {
  for (const auto& [length, body, sum] :
       {std::tuple{"9", "s[lane] = 1; barrier();", 8},
        {"8", "s[gl_LocalInvocationID.x] = 1; barrier();", 4},
        {"8", "if (lane < limit) s[lane] = 1; barrier();", 5},
        {"8", "for (uint k = lane; k < limit; k += 8) s[lane] = 1; barrier();", 5},
        {"8", "uint at = lane; if (at >= limit) at = 0; s[at] = 1; barrier();", 5},
        {"8", "uint at = lane; halve(at); s[at] = 1; barrier();", 4},
        {"8", "s[lane] += 1; barrier();", 8},
        {"8", "s[lane] = own() + 1; barrier();", 8},
        {"8", "s[lane] = atomicAdd(s[lane], 0) + 1; barrier();", 8}}) {
    const Shader shader = sharing(std::string("shared uint s[") + length + R"(];
      void halve(inout uint n) { n /= 2; }
      uint own() { return s[gl_LocalInvocationIndex]; })",
                                  body);
    EXPECT_NE(sum_on_dirty_memory(shader), sum) << body;
    EXPECT_EQ(sum_on_dirty_memory(patched(shader, "zero-shared")), sum) << body;
  }
  for (const char* body : {"s[lane] = 1;", "s[lane] = 1; if (limit > 9) barrier();",
                           "s[lane] = 1; limit = s[7 - lane]; barrier();"}) {
    EXPECT_TRUE(try_patch(sharing("shared uint s[8];", body), "zero-shared").changed) << body;
  }
}

TEST(ZeroShared, JudgesEachEntryPointByItself) {
  const auto entry = [](const std::string& name, const std::string& first) {
    return "%" + name + " = OpFunction %void None %action\n%l" + name + " = OpLabel\n" + first +
           "\nOpControlBarrier %2 %2 %order\n%v" + name + " = OpLoad %uint %s\n" +
           "OpReturn\nOpFunctionEnd\n";
  };
  std::string text = "OpCapability Shader\nOpMemoryModel Logical GLSL450\n";
  for (const std::string name : {"a", "b", "c"}) {
    text += "OpEntryPoint GLCompute %" + name + " \"" + name + "\"\n";
  }
  for (const std::string name : {"a", "b", "c"}) {
    text += "OpExecutionMode %" + name + " LocalSize 2 1 1\n";
  }
  text += R"(
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %2 = OpConstant %uint 2
    %order = OpConstant %uint 0x108
    %to_shared = OpTypePointer Workgroup %uint
    %s = OpVariable %to_shared Workgroup
  )";
  text += entry("a", "OpStore %s %2") + entry("b", "") + entry("c", "OpStore %s %2");
  EXPECT_EQ(patched(assembly(text), "zero-shared").sites("zero-shared"), 1);
}

TEST(ZeroShared, DeclinesATypeWithExponentiallyManyArrays) {
  std::string types = "struct S0 { uint a[1]; };";
  for (int level = 1; level <= 15; ++level) {
    types += "struct S" + std::to_string(level) + " { S" + std::to_string(level - 1) + " a, b; };";
  }
  const Shader shader =
      summing(types + "shared S15 s;", "s.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a[0] = 1;");
  EXPECT_TRUE(contains(try_patch(shader, "zero-shared").declined(), "too many nested members"));
}

}  // namespace
}  // namespace shadermend::test
