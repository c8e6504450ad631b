// The SPIR-V side. tests/layer/bindings has the layer's.
#include "pass/host_layout.hpp"
#include "spirv/edit/mesh_count.hpp"
#include "support/harness.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

using Numbers = std::vector<Word>;
constexpr std::string_view kNoNumWorkgroups = "no-num-workgroups";
constexpr HostLayout kOneSet{.own_set = 1};

// Reads the count whole, by a constant index and by a run-time one.
Shader count_reader(Word version = kVersion1_3) {
  return glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Out { uvec3 whole; uint y; uint axis; uint picked; };
    uvec3 groups() { return gl_NumWorkGroups; }
    void main() { whole = groups(); y = gl_NumWorkGroups.y; picked = gl_NumWorkGroups[axis]; })",
              {.version = version});
}

Numbers read_count(const Shader& shader) {
  return run_on(shader, Numbers{9, 9, 9, 9, 2, 9}, {2, 3, 4});
}

TEST(NoNumWorkgroups, ReportsZero) {
  EXPECT_EQ(read_count(count_reader()), (Numbers{2, 3, 4, 3, 2, 4}));
  EXPECT_EQ(read_count(defective(count_reader(), kNoNumWorkgroups)), (Numbers{0, 0, 0, 0, 2, 0}));
}

TEST(NumWorkgroups, TakesAStatedCount) {
  for (const Word version : kVersions) {
    const Shader mended = patched(count_reader(version), "num-workgroups:count=5X6x70000");
    EXPECT_EQ(count(mended, spv::BuiltInNumWorkgroups), 0);
    EXPECT_TRUE(mended.requirements.inputs.empty());
    EXPECT_TRUE(mended.depends_on.empty());
    EXPECT_EQ(read_count(defective(mended, kNoNumWorkgroups)), (Numbers{5, 6, 70000, 6, 2, 70000}));
  }
}

TEST(NumWorkgroups, ReadsTheLayersBuffer) {
  for (const Word version : kVersions) {
    const Shader mended =
        patched(count_reader(version), "num-workgroups", in_pipeline({.layout = &kOneSet}));
    EXPECT_EQ(count(mended, spv::BuiltInNumWorkgroups), 0);
    EXPECT_TRUE(mended.requirements.inputs.has(HostInput::WorkgroupCount));
    EXPECT_TRUE(mended.depends_on.has(PipelinePart::Layout));
    const gpu::Resources resources{
        {gpu::storage(0, Numbers{9, 9, 9, 9, 0, 9}), gpu::uniform(0, Numbers{11, 12, 13, 0}, 1)}};
    EXPECT_EQ(gpu::values_of<Word>(dispatch(mended, {resources}).buffers[0].bytes),
              (Numbers{11, 12, 13, 12, 0, 11}));
  }
}

TEST(NumWorkgroups, DeclinesWhereNobodySuppliesTheCount) {
  const Shader offline = try_patch(count_reader(), "num-workgroups");
  EXPECT_FALSE(offline.changed);
  EXPECT_TRUE(contains(offline.declined(), "count=XxYxZ"));
  EXPECT_TRUE(offline.depends_on.has(PipelinePart::Layout));
  const HostLayout layout{.refusals = HostRefusals("no set is free")};
  const Context full = in_pipeline({.layout = &layout});
  EXPECT_EQ(try_patch(count_reader(), "num-workgroups", full).declined(), "no set is free");
}

TEST(NumWorkgroups, AsksNothingForAShaderThatDoesNotReadIt) {
  const Shader shader =
      try_patch(compute("result = x;"), "num-workgroups", in_pipeline({.layout = &kOneSet}));
  EXPECT_FALSE(shader.changed);
  EXPECT_TRUE(shader.requirements.inputs.empty());
  EXPECT_EQ(shader.declined(), "");
}

TEST(NumWorkgroups, RefusesABadCount) {
  for (const std::string bad :
       {"8", "8x4", "8x4x", "8x4x1x1", "0x1x1", "-1x1x1", "1.5x1x1", "4294967296x1x1", "xx"}) {
    EXPECT_TRUE(contains(list_errors("num-workgroups:count=" + bad), "8x4x1, not '" + bad + "'"));
  }
  EXPECT_EQ(list_errors("num-workgroups:count=8 x 4 x 1"), "");
}

TEST(NumWorkgroups, ServesASignedVariableThatTwoEntryPointsShare) {
  const Shader shader = assembly(R"(; Version: 1.4
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %count %out
    OpEntryPoint GLCompute %other "other" %count %out
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %other LocalSize 2 1 1
    OpDecorate %count BuiltIn NumWorkgroups
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 0
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %zero = OpConstant %int 0
    %ivec3 = OpTypeVector %int 3
    %block = OpTypeStruct %ivec3
    %input = OpTypePointer Input %ivec3
    %buffer = OpTypePointer StorageBuffer %block
    %member = OpTypePointer StorageBuffer %ivec3
    %count = OpVariable %input Input
    %out = OpVariable %buffer StorageBuffer
    %save = OpFunction %void None %action
    %1 = OpLabel
    %target = OpAccessChain %member %out %zero
    %alias = OpCopyObject %input %count
    OpCopyMemory %target %alias
    OpReturn
    OpFunctionEnd
    %main = OpFunction %void None %action
    %2 = OpLabel
    %3 = OpFunctionCall %void %save
    OpReturn
    OpFunctionEnd
    %other = OpFunction %void None %action
    %4 = OpLabel
    %5 = OpFunctionCall %void %save
    OpReturn
    OpFunctionEnd)");
  const Shader mended = patched(shader, "num-workgroups", in_pipeline({.layout = &kOneSet}));
  EXPECT_EQ(count(mended, spv::StorageClassUniform), 1);
  const gpu::Resources resources{
      {gpu::storage(0, Numbers(3)), gpu::uniform(0, Numbers{4, 5, 6, 0}, 1)}};
  for (const char* entry : {"main", "other"}) {
    const gpu::Resources after = dispatch(with_entry(mended, entry), {resources});
    EXPECT_EQ(gpu::values_of<Word>(after.buffers[0].bytes), (Numbers{4, 5, 6}));
  }
}

TEST(NumWorkgroups, ServesMeshShaders) {
  const Shader shader = mesh("uv[i] = vec2(gl_NumWorkGroups.xz);");
  const Shader mended = defective(patched(shader, "num-workgroups:count=3x1x7"), kNoNumWorkgroups);
  EXPECT_EQ(count(mended, spv::BuiltInNumWorkgroups), 0);
  const Picture picture = draw({mended, fragment("color = vec4(uv, 0, 1);")}, {.vertices = 1});
  EXPECT_TRUE(shows(picture, [](float, float) { return Vec4{3, 7, 0, 1}; }, {1e-5}));
}

Shader task_with(const std::string& declarations, const std::string& body) {
  return glsl(Stage::Task,
              "layout(local_size_x = 4, local_size_y = 2) in; void main() {" + body +
                  "EmitMeshTasksEXT(3, 1, 2); }",
              {declarations, kVersion1_4});
}

Shader after_task(const Shader& task, const Shader& mesh_shader) {
  const HostLayout layout{.task_code = task.words};
  return try_patch(mesh_shader, "num-workgroups",
                   in_pipeline({.stage = Stage::Mesh, .layout = &layout, .has_task_stage = true}));
}

TEST(NumWorkgroups, ComesFromATaskShaderBesideAnyPayload) {
  struct Payload {
    std::string declaration;
    std::string value;
  };
  for (const auto& [declaration, value] :
       {Payload{"float unshared;", ""}, Payload{"taskPayloadSharedEXT float p;", "p"},
        Payload{"taskPayloadSharedEXT vec3 p[5];", "p[4].z"},
        Payload{"struct S { bool b; mat2 m; }; taskPayloadSharedEXT S p;", "p.m[1][1]"}}) {
    SCOPED_TRACE(declaration);
    Shader task = task_with(
        declaration, value.empty() ? "" : "if (gl_LocalInvocationIndex == 7) " + value + " = 10;");
    const Shader mended = after_task(
        task, mesh("uv[i] = vec2(gl_NumWorkGroups.xz) + " + (value.empty() ? "10" : value) + ";",
                   {declaration}));
    ASSERT_TRUE(receives_mesh_count(mended.words)) << mended.declined();
    EXPECT_EQ(count(mended, spv::BuiltInNumWorkgroups), 0);
    EXPECT_TRUE(mended.requirements.inputs.empty());
    const std::vector<Word> sender = send_mesh_count(task.words, mended.words);
    EXPECT_EQ(newly_invalid(task.words, sender), std::nullopt);
    task.words = sender;
    const Picture picture =
        draw({task, mended, fragment("color = vec4(uv, 0, 1);")}, {.vertices = 1});
    EXPECT_TRUE(shows(picture, [](float, float) { return Vec4{13, 12, 0, 1}; }, {1e-4}));
  }
}

TEST(NumWorkgroups, ComesFromATaskShaderInTheSameModule) {
  const Shader both = assembly(R"(; Version: 1.4
    OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint TaskEXT %task "task" %sent
    OpEntryPoint MeshEXT %mesh "mesh" %received %count
    OpExecutionMode %task LocalSize 1 1 1
    OpExecutionMode %mesh LocalSize 1 1 1
    OpExecutionMode %mesh OutputPoints
    OpExecutionMode %mesh OutputVertices 1
    OpExecutionMode %mesh OutputPrimitivesEXT 1
    OpDecorate %count BuiltIn NumWorkgroups
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %float = OpTypeFloat 32
    %payload = OpTypePointer TaskPayloadWorkgroupEXT %float
    %sent = OpVariable %payload TaskPayloadWorkgroupEXT
    %received = OpVariable %payload TaskPayloadWorkgroupEXT
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %uvec3 = OpTypeVector %uint 3
    %input = OpTypePointer Input %uvec3
    %count = OpVariable %input Input
    %task = OpFunction %void None %action
    %1 = OpLabel
    OpEmitMeshTasksEXT %one %one %one %sent
    OpFunctionEnd
    %mesh = OpFunction %void None %action
    %2 = OpLabel
    %3 = OpLoad %uvec3 %count
    %4 = OpLoad %float %received
    OpReturn
    OpFunctionEnd)");
  const Shader mended = after_task(both, both);
  ASSERT_TRUE(receives_mesh_count(mended.words)) << mended.declined();
  EXPECT_EQ(newly_invalid(both.words, send_mesh_count(both.words, mended.words)), std::nullopt);
}

TEST(NumWorkgroups, DeclinesWhereAPayloadCannotCarryTheCount) {
  const auto reason = [](const std::string& in_task, const std::string& in_mesh) {
    const Shader mended =
        after_task(task_with("taskPayloadSharedEXT float " + in_task, "p[1] = 1;"),
                   mesh("uv[i] = vec2(gl_NumWorkGroups.xz) + p[1];", {in_mesh}));
    EXPECT_EQ(mended.changed, mended.declined().empty());
    return mended.declined();
  };
  const auto for_both = [&](const std::string& text) {
    return reason(text, "taskPayloadSharedEXT float " + text);
  };
  EXPECT_EQ(for_both("p[4093];"), "");
  EXPECT_TRUE(contains(for_both("p[4094];"), "no room"));
  EXPECT_EQ(for_both("p[2]; shared uint s[7163];"), "");
  EXPECT_TRUE(contains(for_both("p[2]; shared uint s[7164];"), "no room"));
  EXPECT_TRUE(contains(for_both("p[2]; layout(constant_id = 0) const int n = 2; shared uint s[n];"),
                       "no room"));
  const std::string outputs = "taskPayloadSharedEXT float p[4000]; layout(location = 1) out vec4 ";
  EXPECT_EQ(reason("p[4000];", outputs + "more[][8];"), "");
  EXPECT_TRUE(contains(reason("p[4000];", outputs + "more[][63];"), "no room"));
  EXPECT_TRUE(contains(reason("p[2];", "taskPayloadSharedEXT float p[3];"), "payloads differ"));
  EXPECT_TRUE(contains(reason("p[2];", "const vec2 p = vec2(1);"), "payloads differ"));
  EXPECT_TRUE(contains(after_task({}, mesh("uv[i] = vec2(gl_NumWorkGroups);")).declined(),
                       "cannot change both"));
}

TEST(NumWorkgroups, ComposesWithTheOtherInputPatches) {
  const Shader mended =
      patched(count_reader(), "private-io,compute-builtins,zero-locals,num-workgroups:count=5x6x7");
  EXPECT_EQ(read_count(defective(mended, kNoNumWorkgroups)), (Numbers{5, 6, 7, 6, 2, 7}));
}

}  // namespace
}  // namespace shadermend::test
