// The patches that change no code. The mock's subgroups have 32 lanes, and may have 8 to 64.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {

namespace {

class FullSubgroups : public WayTest {
 protected:
  bool are_required_at(int width) {
    recipe.sources[0].code =
        compile_glsl("#version 460\nlayout(local_size_x = " + std::to_string(width) +
                         ", local_size_y = 4) in; void main() {}",
                     Stage::Compute);
    const VkFlags flag = makes_shader_objects(GetParam().route)
                             ? VkFlags{VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT}
                             : VkFlags{VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT};
    return (shaders_of(Program(device(), GetParam().route, recipe)).at(kCompute).flags & flag) != 0;
  }
};
INSTANTIATE_TEST_SUITE_P(, FullSubgroups, testing::ValuesIn(ways_with(kCompute)),
                         testing::PrintToStringParamName());

TEST_P(FullSubgroups, AreRequiredWhereTheWidthAllows) {
  start("isnan");
  EXPECT_FALSE(are_required_at(64));
  start("full-subgroups");
  EXPECT_TRUE(mock::records().device_requests.back().features.contains("computeFullSubgroups"));
  EXPECT_TRUE(are_required_at(64));
  EXPECT_EQ(log(), "");
  EXPECT_FALSE(are_required_at(16));
  EXPECT_EQ(lines_with("not a multiple"), 1) << log();
}

TEST_P(FullSubgroups, GoByTheSizeThatIsRequired) {
  start("full-subgroups,subgroup-size:size=16");
  EXPECT_TRUE(are_required_at(16));
  start("full-subgroups,subgroup-size:size=64");
  EXPECT_FALSE(are_required_at(32));

  start("full-subgroups");
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo own{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, 8};
  recipe.sources[0].next = &own;
  EXPECT_TRUE(are_required_at(8));
}

TEST_P(FullSubgroups, NeedTheFeature) {
  mock::behaviour().features.erase("computeFullSubgroups");
  start("full-subgroups");
  EXPECT_FALSE(are_required_at(64));
  EXPECT_EQ(lines_with("lacks computeFullSubgroups"), 1) << log();
}

class NoOptimize : public WayTest {
 protected:
  // For the pipeline that is made last, which links any others.
  bool is_optimized() {
    bool optimized = true;
    mock::behaviour().on_link = [&](const void* info, const std::vector<mock::Shader>&) {
      // Every kind of create-info starts as this one does.
      VkPipelineCreateFlags flags = 0;
      std::memcpy(&flags,
                  static_cast<const char*>(info) + offsetof(VkComputePipelineCreateInfo, flags),
                  sizeof flags);
      optimized = (flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT) == 0;
      return VK_SUCCESS;
    };
    EXPECT_EQ(received(), codes(recipe));
    mock::behaviour().on_link = nullptr;
    return optimized;
  }
};
INSTANTIATE_TEST_SUITE_P(, NoOptimize, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());

TEST_P(NoOptimize, ReachesEachPipelineThatHasTheShader) {
  write("rules.toml",
        "[[rule]]\npatches = 'no-optimize'\nhash = '" + hash_of(recipe.sources[0].code) + "'");
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  start("");
  const bool has_no_flag = makes_shader_objects(GetParam().route);
  EXPECT_EQ(is_optimized(), has_no_flag);
  EXPECT_EQ(lines_with("no such flag"), has_no_flag ? 1 : 0) << log();
  recipe = GetParam().recipe(plain_shader);
  EXPECT_TRUE(is_optimized());
}

// What the driver is told to record: | is a barrier, D a dispatch, and brackets a render pass.
class CommandBarrier : public MockTest, public testing::WithParamInterface<Route> {
 protected:
  void start_for(VkShaderStageFlagBits stage, const std::string& patch) {
    write("rules.toml",
          "[[rule]]\npatches = '" + patch + "'\nhash = '" + hash_of(reporting_shader(stage)) + "'");
    set_variable("SHADERMEND_RULES", path("rules.toml"));
    start("");
    mock::behaviour().on_command = [this](std::string_view command) {
      if (command == "vkCmdPipelineBarrier") recorded_ += '|';
      if (command == "vkCmdDispatch") recorded_ += 'D';
      if (command == "vkCmdBeginRendering") recorded_ += '[';
      if (command == "vkCmdEndRendering") recorded_ += ']';
    };
  }
  static Recipe graphics(const Code& (*shader)(VkShaderStageFlagBits)) {
    return {{{kVertex, shader(kVertex)}, {kFragment, shader(kFragment)}}};
  }

  VkCommandBuffer commands() const { return reinterpret_cast<VkCommandBuffer>(device()); }
  void bind(const Program& program, const std::vector<VkShaderStageFlagBits>& stages) {
    if (program.pipeline() != VK_NULL_HANDLE) {
      DEVICE_COMMAND(device(), vkCmdBindPipeline)
      (commands(),
       stages[0] == kCompute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
       program.pipeline());
    } else {
      DEVICE_COMMAND(device(), vkCmdBindShadersEXT)
      (commands(), static_cast<Word>(stages.size()), stages.data(),
       program.shader_objects().data());
    }
  }
  std::string dispatch(const Program& program) {
    bind(program, {kCompute});
    DEVICE_COMMAND(device(), vkCmdDispatch)(commands(), 1, 1, 1);
    return std::exchange(recorded_, "");
  }
  std::string pass(const std::function<void()>& inside, VkRenderingFlags flags = 0) {
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, flags};
    DEVICE_COMMAND(device(), vkCmdBeginRendering)(commands(), &info);
    inside();
    DEVICE_COMMAND(device(), vkCmdEndRendering)(commands());
    return std::exchange(recorded_, "");
  }
  std::string draw(const Program& program, VkRenderingFlags flags = 0) {
    return pass(
        [&] {
          bind(program, {kVertex, kFragment});
          DEVICE_COMMAND(device(), vkCmdDraw)(commands(), 3, 1, 0, 0);
        },
        flags);
  }

 private:
  std::string recorded_;
};
INSTANTIATE_TEST_SUITE_P(, CommandBarrier,
                         testing::Values(Route::Module, Route::Inline, Route::Library,
                                         Route::ShaderObjects),
                         [](const auto& run) { return name_of(run.param); });

TEST_P(CommandBarrier, SurroundsTheDispatchesOfOneShader) {
  const Route route = GetParam() == Route::Library ? Route::Module : GetParam();
  for (const auto& [option, expected] :
       {std::pair{"", "|D|"}, {":when=before", "|D"}, {":when=after", "D|"}}) {
    start_for(kCompute, std::string("command-barrier") + option);
    const Program other(device(), route, {{{kCompute, plain_shader(kCompute)}}});
    const Program drawing(device(), GetParam(), graphics(plain_shader));
    {
      const Program chosen(device(), route, {{{kCompute, reporting_shader(kCompute)}}});
      EXPECT_EQ(dispatch(chosen), expected);
      EXPECT_EQ(draw(drawing), "[]");
      EXPECT_EQ(dispatch(other), "D");
    }
    // It has the handle of the one that is gone.
    EXPECT_EQ(dispatch(Program(device(), route, {{{kCompute, plain_shader(kCompute)}}})), "D");
    EXPECT_EQ(log(), "");
  }
}

TEST_P(CommandBarrier, FollowsOnlyTheRenderPassesThatDrawWithIt) {
  start_for(kFragment, "command-barrier:when=after");
  const Program chosen(device(), GetParam(), graphics(reporting_shader));
  const Program other(device(), GetParam(), graphics(plain_shader));
  EXPECT_EQ(draw(chosen), "[]|");
  EXPECT_EQ(pass([&] { DEVICE_COMMAND(device(), vkCmdDraw)(commands(), 3, 1, 0, 0); }), "[]|");
  EXPECT_EQ(draw(other), "[]");
}

// The mock has one command buffer, which is first recorded as the secondary.
TEST_P(CommandBarrier, FollowsAPassOnlyIfItsSecondariesDrawWithIt) {
  start_for(kFragment, "command-barrier:when=after");
  const Program chosen(device(), GetParam(), graphics(reporting_shader));
  const Program other(device(), GetParam(), graphics(plain_shader));
  const auto executing = [&](const Program& program) {
    VkCommandBuffer secondary = commands();
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    DEVICE_COMMAND(device(), vkBeginCommandBuffer)(secondary, &begin);
    bind(program, {kVertex, kFragment});
    DEVICE_COMMAND(device(), vkCmdDraw)(secondary, 3, 1, 0, 0);
    DEVICE_COMMAND(device(), vkEndCommandBuffer)(secondary);
    return pass([&] { DEVICE_COMMAND(device(), vkCmdExecuteCommands)(commands(), 1, &secondary); });
  };
  EXPECT_EQ(executing(chosen), "[]|");
  EXPECT_EQ(executing(other), "[]");
}

TEST_P(CommandBarrier, FollowsAResumedPassOnlyIfSomePartDrawsWithIt) {
  start_for(kFragment, "command-barrier:when=after");
  const Program chosen(device(), GetParam(), graphics(reporting_shader));
  const Program other(device(), GetParam(), graphics(plain_shader));
  for (const Program* first : {&chosen, &other}) {
    EXPECT_EQ(draw(*first, VK_RENDERING_SUSPENDING_BIT), "[]");
    EXPECT_EQ(draw(other, VK_RENDERING_RESUMING_BIT), first == &chosen ? "[]|" : "[]");
  }
}

TEST_P(CommandBarrier, NeverPartsASuspendedPassFromItsRest) {
  start_for(kFragment, "command-barrier");
  const Program other(device(), GetParam(), graphics(plain_shader));
  EXPECT_EQ(draw(other), "[]");
  const Program chosen(device(), GetParam(), graphics(reporting_shader));
  EXPECT_EQ(draw(chosen), "|[]|");
  EXPECT_EQ(draw(chosen, VK_RENDERING_SUSPENDING_BIT), "|[]");
  DEVICE_COMMAND(device(), vkEndCommandBuffer)(commands());
  EXPECT_EQ(draw(other, VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT), "[]");
  EXPECT_EQ(draw(other, VK_RENDERING_RESUMING_BIT), "[]|");
}

}  // namespace

}  // namespace shadermend::layer_test
