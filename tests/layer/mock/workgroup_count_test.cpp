// What lavapipe cannot show of num-workgroups: which commands are hooked, and where it declines.
#include "layer/support/mock_test.hpp"
#include "pass/host_layout.hpp"
#include "spirv/edit/mesh_count.hpp"

namespace shadermend::layer_test {
namespace {

class WorkgroupCount : public MockTest {
 protected:
  bool is_hooked(const char* name) const {
    return vkGetDeviceProcAddr(device(), name) != mock::own_command(device(), name);
  }
  static Code reader() {
    return compile_glsl(R"(#version 460
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer Result { uvec3 count; };
      void main() { count = gl_NumWorkGroups; })",
                        Stage::Compute, {.version = kVersion1_4});
  }
};

TEST_F(WorkgroupCount, CommandsAreHookedOnlyWhileItIsConfigured) {
  write("rules.toml", "version = 1\n[[rule]]\napp = 'Harbour'\npatches = ['num-workgroups']");
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  for (const bool matches : {true, false}) {
    start("isnan", {.name = matches ? "Harbour" : "Lighthouse"}, DeviceOptions{});
    for (const char* name : {"vkCmdDispatch", "vkCmdDispatchBase", "vkCmdDispatchIndirect",
                             "vkCmdBindPipeline", "vkCmdBindDescriptorSets"}) {
      EXPECT_EQ(is_hooked(name), matches) << name;
    }
    EXPECT_FALSE(is_hooked("vkCmdDraw"));
    EXPECT_FALSE(is_hooked("vkQueueSubmit"));
  }
}

// Any hook would read the command buffer to find its device.
TEST_F(WorkgroupCount, ADispatchThatReadsNothingGoesPastEveryHook) {
  start("num-workgroups", {}, DeviceOptions{});
  int dispatches = 0;
  mock::behaviour().on_command = [&](std::string_view) { ++dispatches; };
  DEVICE_COMMAND(device(), vkCmdDispatch)
  (const_cast<VkCommandBuffer>(wild<VkCommandBuffer_T>()), 1, 1, 1);
  mock::behaviour().on_command = nullptr;
  EXPECT_EQ(dispatches, 1);
}

TEST_F(WorkgroupCount, DeclinesAndHooksNothingWhereItCannotFollowTheCommands) {
  const Recipe recipe{{{VK_SHADER_STAGE_COMPUTE_BIT, reader()}}};
  for (const char* extension :
       {"VK_EXT_device_generated_commands", "VK_KHR_device_address_commands"}) {
    mock::behaviour().extensions.insert(extension);
    start("num-workgroups", {}, {.extensions = {extension}});
    EXPECT_EQ(codes(Program(device(), Route::Module, recipe)), codes(recipe));
    EXPECT_EQ(lines_with(extension), 1) << log();
    EXPECT_FALSE(is_hooked("vkCmdDispatch"));
  }
}

TEST_F(WorkgroupCount, ARejectedShaderFallsBackAndTheLayersLayoutsGoWithTheApplications) {
  start("num-workgroups", {}, DeviceOptions{});
  const std::size_t before = mock::live_objects(device());
  Recipe recipe{{{VK_SHADER_STAGE_COMPUTE_BIT, reader()}}};
  const HostLayout no_sets;
  const Code& code = recipe.sources[0].code;
  const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  ASSERT_EQ(vkCreatePipelineLayout(device(), &info, nullptr, &recipe.layout), VK_SUCCESS);
  for (const Route route : {Route::Module, Route::Inline}) {
    mock::behaviour().on_compile = nullptr;
    EXPECT_EQ(codes(Program(device(), route, recipe)).at(VK_SHADER_STAGE_COMPUTE_BIT),
              mended(code, "num-workgroups", {.layout = &no_sets}));
    mock::behaviour().on_compile = [&](const mock::Shader& shader) {
      return shader.code == code ? VK_SUCCESS : VK_ERROR_UNKNOWN;
    };
    EXPECT_EQ(codes(Program(device(), route, recipe)), codes(recipe));
  }
  vkDestroyPipelineLayout(device(), recipe.layout, nullptr);
  EXPECT_EQ(mock::live_objects(device()), before);
}

// A rule picks the mesh shader alone.
class CountAfterTask : public MockTest, public testing::WithParamInterface<Route> {
 protected:
  static constexpr auto kTask = VK_SHADER_STAGE_TASK_BIT_EXT;
  static constexpr auto kMesh = VK_SHADER_STAGE_MESH_BIT_EXT;

  void SetUp() override {
    MockTest::SetUp();
    write("rules.toml", "version = 1\n[[rule]]\nstage = 'mesh'\npatches = ['num-workgroups']");
    set_variable("SHADERMEND_RULES", path("rules.toml"));
    const VkPhysicalDeviceMeshShaderFeaturesEXT features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, nullptr, VK_TRUE, VK_TRUE};
    DeviceOptions options = device_options();
    options.next = &features;
    start("", {}, options);
  }
  Codes received() const { return codes(Program(device(), GetParam(), recipe)); }

  // The other stage comes as a module.
  VkResult with_identifier_for(VkShaderStageFlagBits stage) const {
    const VkShaderStageFlagBits other = stage == kTask ? kMesh : kTask;
    const Codes own = codes(recipe);
    VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    const VkShaderModuleCreateInfo code = module_info(own.at(stage));
    DEVICE_COMMAND(device(), vkGetShaderModuleCreateInfoIdentifierEXT)
    (device(), &code, &identifier);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT given{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr,
        identifier.identifierSize, identifier.identifier};
    const Module module(device(), own.at(other));
    Sealed memory;
    auto info = graphics_info(
        memory, recipe, {stage_info(other, module), stage_info(stage, VK_NULL_HANDLE, &given)});
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    return Batch(device(), std::vector{info}).result;
  }

  Recipe recipe{{{kTask, plain_shader(kTask)}, {kMesh, measuring_shader(kMesh)}}};
};
INSTANTIATE_TEST_SUITE_P(, CountAfterTask,
                         testing::Values(Route::Module, Route::Inline, Route::Library));

TEST_P(CountAfterTask, ChangesBothShadersInEitherOrder) {
  for (int round = 0; round < 2; ++round) {
    const Codes both = received();
    ASSERT_TRUE(receives_mesh_count(both.at(kMesh))) << log();
    EXPECT_EQ(both.at(kTask), send_mesh_count(plain_shader(kTask), both.at(kMesh)));
    std::swap(recipe.sources[0], recipe.sources[1]);
  }
  EXPECT_EQ(log(), "");
}

TEST_P(CountAfterTask, ChangesNeitherIfTheDriverRejectsOne) {
  const Codes own = codes(recipe);
  for (const VkShaderStageFlagBits stage : {kTask, kMesh}) {
    const Code rejected = received().at(stage);
    for (auto* hook : {&mock::behaviour().on_module, &mock::behaviour().on_compile}) {
      *hook = [&](const mock::Shader& shader) {
        return shader.code == rejected ? VK_ERROR_UNKNOWN : VK_SUCCESS;
      };
      EXPECT_EQ(received(), own);
      *hook = nullptr;
    }
  }
}

TEST_P(CountAfterTask, NeverComesFromAnIdentifier) {
  // The driver then knows the task shader as it is.
  const Recipe plain{{{kTask, plain_shader(kTask)}, {kMesh, plain_shader(kMesh)}}};
  ASSERT_EQ(codes(Program(device(), GetParam(), plain)), codes(plain));
  ASSERT_NE(received(), codes(recipe));
  for (const VkShaderStageFlagBits stage : {kTask, kMesh})
    EXPECT_EQ(with_identifier_for(stage), VK_PIPELINE_COMPILE_REQUIRED) << stage;
}

TEST_P(CountAfterTask, IsNotLostToTheIdentifierOfAPairThatDeclined) {
  Recipe unfit = recipe;
  unfit.sources[0].code = compile_glsl(R"(#version 460
    #extension GL_EXT_mesh_shader : require
    layout(local_size_x = 1) in;
    taskPayloadSharedEXT float unread[7];
    void main() { unread[0] = 1; EmitMeshTasksEXT(1, 1, 1); })",
                                       Stage::Task, {.version = kVersion1_4});
  ASSERT_EQ(codes(Program(device(), GetParam(), unfit)), codes(unfit));
  ASSERT_NE(received(), codes(recipe));
  EXPECT_EQ(with_identifier_for(kMesh), VK_PIPELINE_COMPILE_REQUIRED);
}

}  // namespace
}  // namespace shadermend::layer_test
