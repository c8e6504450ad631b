// Patches that depend on state which comes only with the draw, on a real driver.
#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "layer/end_to_end/execute.hpp"
#include "layer/support/mock_test.hpp"
#include "support/stack.hpp"
#include "support/with_layer.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::layer_test {
namespace {

constexpr auto kControl = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
constexpr auto kEvaluation = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
constexpr auto kGeometry = VK_SHADER_STAGE_GEOMETRY_BIT;
constexpr std::array kStages{kVertex, kControl, kEvaluation, kGeometry, kFragment};
constexpr VkFormat kDepthFormat = VK_FORMAT_D32_SFLOAT;
constexpr Word kMostDraws = 16;
constexpr VkRect2D kTarget{{0, 0}, {kMostDraws, 2}};

// One triangle covers the target at the clip-space depth `z`, and hands down its own y.
Code shader(VkShaderStageFlagBits stage, float z = 0) {
  static const std::map<VkShaderStageFlagBits, std::string> texts{{kVertex, R"(
        layout(location = 0) out float y;
        void main() {
          y = gl_VertexIndex / 2 * 4 - 1;
          gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, y, Z, 1);
        })"},
                                                                  {kControl, R"(
        layout(vertices = 3) out;
        layout(location = 0) in float from[];
        layout(location = 0) out float y[];
        void main() {
          gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
          y[gl_InvocationID] = from[gl_InvocationID];
          gl_TessLevelOuter = float[](1, 1, 1, 1);
          gl_TessLevelInner = float[](1, 1);
        })"},
                                                                  {kEvaluation, R"(
        layout(triangles) in;
        layout(location = 0) in float from[];
        layout(location = 0) out float y;
        void main() {
          gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) *
                        gl_TessCoord;
          y = dot(vec3(from[0], from[1], from[2]), gl_TessCoord);
        })"},
                                                                  {kGeometry, R"(
        layout(triangles) in;
        layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in float from[];
        layout(location = 0) out float y;
        void main() {
          for (int i = 0; i < 3; ++i) {
            gl_Position = gl_in[i].gl_Position;
            y = from[i];
            EmitVertex();
          }
        })"},
                                                                  {kFragment, R"(
        layout(location = 0) in float y;
        layout(binding = 0) buffer Results { ivec4 seen[]; };
        void main() {
          const int draw = int(gl_FragCoord.x);
          seen[draw].x = int(round(gl_FragCoord.z * 1000));
          seen[draw].y = int(y > 0);
          atomicOr(seen[draw].z, 1 << int(fract(gl_FragCoord.x) * 16));
        })"}};
  return compile_glsl("#version 460\n#define Z " + std::to_string(z) + texts.at(stage),
                      stage_of(stage), {.version = kVersion1_3});
}

// What the fragments of one draw saw, in a pixel of the upper row.
struct Seen {
  int depth = -1;  // In thousandths.
  int flipped = -1;
  int sixteenths = 0;  // A bit for each FragCoord.x within the pixel.
  int padding = 0;
};

enum class Level : std::uint8_t { Primary, Secondary };

// Draws into one pixel after another.
class Scene {
 public:
  Scene(Route route, Level level, std::vector<VkShaderStageFlagBits> stages, const char* kind = "")
      : session_({route, kind, std::move(stages)},
                 {.extensions = {"VK_EXT_depth_clip_control", "VK_EXT_extended_dynamic_state3"},
                  .next = &dynamic_state_}),
        device(session_.device()),
        objects_(makes_shader_objects(route)),
        level_(level) {
    gpu::Submission& submission = session_.submission();
    commands = submission.commands;
    recipe.set_layout = buffer_set_layout(submission);
    if (level == Level::Secondary) begin_secondary();
    VkCommandBuffer primary = std::exchange(submission.commands, commands);
    recipe.layout = submission.bind(resources_, VK_PIPELINE_BIND_POINT_GRAPHICS);
    submission.commands = primary;
    recipe.dynamic_states = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                             VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT};
    if (objects_) set_shader_object_state(device, commands);
  }
  ~Scene() {
    for (VkShaderEXT each : shaders_)
      DEVICE_COMMAND(device, vkDestroyShaderEXT)(device, each, nullptr);
  }
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  // Each may be followed by any later stage, unless the next one here is linked to it.
  std::vector<VkShaderEXT> create(const std::vector<VkShaderStageFlagBits>& stages, bool linked,
                                  bool from_binary) {
    static const std::map<VkShaderStageFlagBits, VkShaderStageFlags> followers{
        {kVertex, kControl | kGeometry | kFragment},
        {kControl, kEvaluation},
        {kEvaluation, kGeometry | kFragment},
        {kGeometry, kFragment},
        {kFragment, 0}};
    std::vector<Code> codes(stages.size());
    std::vector<VkShaderCreateInfoEXT> infos;
    for (std::size_t i = 0; i < stages.size(); ++i) {
      codes[i] = shader(stages[i]);
      infos.push_back(
          {.sType = TYPE(SHADER_CREATE_INFO_EXT),
           .flags = linked ? VkShaderCreateFlagsEXT{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT} : 0,
           .stage = stages[i],
           .nextStage = linked && i + 1 < stages.size() ? VkShaderStageFlags{stages[i + 1]}
                                                        : followers.at(stages[i]),
           .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
           .codeSize = codes[i].size() * sizeof(Word),
           .pCode = codes[i].data(),
           .pName = "main",
           .setLayoutCount = 1,
           .pSetLayouts = &recipe.set_layout});
    }
    std::vector<VkShaderEXT> made = create(infos);
    if (!from_binary) return made;
    struct alignas(16) Block {
      std::array<char, 16> bytes;
    };
    std::vector<std::vector<Block>> binaries(made.size());
    const auto get = DEVICE_COMMAND(device, vkGetShaderBinaryDataEXT);
    for (std::size_t i = 0; i < made.size(); ++i) {
      gpu::check(get(device, made[i], &infos[i].codeSize, nullptr), "measuring a binary");
      binaries[i].resize((infos[i].codeSize / sizeof(Block)) + 1);
      gpu::check(get(device, made[i], &infos[i].codeSize, binaries[i].data()), "getting a binary");
      infos[i].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
      infos[i].pCode = binaries[i].data();
    }
    return create(infos);
  }

  void bind(VkShaderStageFlagBits stage, VkShaderEXT shader) const {
    DEVICE_COMMAND(device, vkCmdBindShadersEXT)(commands, 1, &stage, &shader);
    if (stage != kControl) return;
    vkCmdSetPrimitiveTopology(
        commands, shader ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    DEVICE_COMMAND(device, vkCmdSetPatchControlPointsEXT)(commands, 3);
    DEVICE_COMMAND(device, vkCmdSetTessellationDomainOriginEXT)
    (commands, VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT);
  }

  // Of a vertex and a fragment shader.
  void bind(const Program& program) const {
    gpu::check(program.result(), "creating the shaders");
    if (!objects_)
      return vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, program.pipeline());
    bind(kVertex, program.shader_objects().at(0));
    bind(kFragment, program.shader_objects().at(1));
  }

  void set_negative_one_to_one(bool on) const {
    DEVICE_COMMAND(device, vkCmdSetDepthClipNegativeOneToOneEXT)(commands, on);
  }

  // With `samples`, there is a depth attachment that has as many.
  void draw(Word samples = 0) {
    const VkViewport viewport{0, 0, kTarget.extent.width, kTarget.extent.height, 0, 1};
    const VkRect2D pixel{{draws_++, 0}, {1, 1}};
    if (objects_) {
      vkCmdSetViewportWithCount(commands, 1, &viewport);
      vkCmdSetScissorWithCount(commands, 1, &pixel);
    } else {
      vkCmdSetViewport(commands, 0, 1, &viewport);
      vkCmdSetScissor(commands, 0, 1, &pixel);
    }
    VkRenderingAttachmentInfo depth{.sType = TYPE(RENDERING_ATTACHMENT_INFO),
                                    .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    if (samples != 0) {
      depth.imageView = session_.submission()
                            .image(kDepthFormat, kTarget.extent.width, kTarget.extent.height,
                                   VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, 1, samples)
                            .view;
    }
    const VkRenderingInfo rendering{.sType = TYPE(RENDERING_INFO),
                                    .renderArea = kTarget,
                                    .layerCount = 1,
                                    .pDepthAttachment = &depth};
    vkCmdBeginRendering(commands, &rendering);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
  }

  // One field of what each draw saw.
  std::vector<int> results(int Seen::*field) {
    if (level_ == Level::Secondary && !finished_) {
      gpu::check(vkEndCommandBuffer(commands), "ending a command buffer");
      vkCmdExecuteCommands(session_.submission().commands, 1, &commands);
    }
    if (!std::exchange(finished_, true)) session_.submission().finish();
    std::vector<int> values;
    for (const Seen& seen : gpu::values_of<Seen>(resources_.buffers[0].bytes))
      values.push_back(seen.*field);
    values.resize(static_cast<std::size_t>(draws_));
    return values;
  }

 private:
  VkPhysicalDeviceDepthClipControlFeaturesEXT clip_control_{
      TYPE(PHYSICAL_DEVICE_DEPTH_CLIP_CONTROL_FEATURES_EXT), nullptr, VK_TRUE};
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamic_state_{
      .sType = TYPE(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT),
      .pNext = &clip_control_,
      .extendedDynamicState3RasterizationSamples = VK_TRUE,
      .extendedDynamicState3DepthClipNegativeOneToOne = VK_TRUE};
  Session session_;

 public:
  VkDevice device;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Recipe recipe;

 private:
  void begin_secondary() {
    const VkCommandBufferAllocateInfo one{
        TYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr,
        session_.submission().make<VkCommandPool>(
            vkCreateCommandPool, vkDestroyCommandPool,
            VkCommandPoolCreateInfo{TYPE(COMMAND_POOL_CREATE_INFO)}),
        VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    gpu::check(vkAllocateCommandBuffers(device, &one, &commands), "allocating a command buffer");
    const VkCommandBufferInheritanceInfo nothing{TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    const VkCommandBufferBeginInfo begin{TYPE(COMMAND_BUFFER_BEGIN_INFO), nullptr, 0, &nothing};
    gpu::check(vkBeginCommandBuffer(commands, &begin), "beginning a command buffer");
  }

  std::vector<VkShaderEXT> create(const std::vector<VkShaderCreateInfoEXT>& infos) {
    std::vector<VkShaderEXT> made(infos.size());
    gpu::check(DEVICE_COMMAND(device, vkCreateShadersEXT)(device, gpu::size_of(infos), infos.data(),
                                                          nullptr, made.data()),
               "creating shader objects");
    shaders_.insert(shaders_.end(), made.begin(), made.end());
    return made;
  }

  bool objects_;
  Level level_;
  gpu::Resources resources_{{gpu::storage(0, std::vector<Seen>(kMostDraws))}};
  std::vector<VkShaderEXT> shaders_;
  int draws_ = 0;
  bool finished_ = false;
};

class DrawState : public testing::TestWithParam<std::tuple<Route, Level>> {
 protected:
  void SetUp() override {
    if (test::stack() == "system") GTEST_SKIP() << "its validation layer does not know this state";
  }
  static Route route() { return std::get<0>(GetParam()); }
  static Level level() { return std::get<1>(GetParam()); }
};
using LastStage = DrawState;
using SampleCount = DrawState;

auto on(const std::vector<Route>& routes) {
  return testing::Combine(testing::ValuesIn(routes),
                          testing::Values(Level::Primary, Level::Secondary));
}
std::string test_name(const testing::TestParamInfo<DrawState::ParamType>& test) {
  return std::string(name_of(std::get<0>(test.param))) +
         (std::get<1>(test.param) == Level::Primary ? "InPrimary" : "InSecondary");
}
INSTANTIATE_TEST_SUITE_P(, DrawState,
                         on({Route::Module, Route::Inline, Route::Library, Route::OptimizedLibrary,
                             Route::ShaderObjects, Route::LinkedShaderObjects}),
                         test_name);
INSTANTIATE_TEST_SUITE_P(, LastStage, on({Route::ShaderObjects, Route::LinkedShaderObjects}),
                         test_name);
INSTANTIATE_TEST_SUITE_P(, SampleCount,
                         on({Route::Module, Route::Library, Route::OptimizedLibrary}), test_name);

TEST_P(DrawState, DepthFollowsNegativeOneToOneWheneverItIsSet) {
  struct Case {
    const char* patches;
    float z;
    int off, on;
  };
  for (const Case each : {Case{"flip-y", 0, 0, 500},
                          {"clip-depth", 0, 500, 500},
                          {"clip-depth:to=gl,flip-y", 0.75F, 500, 875}}) {
    const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", each.patches}});
    Scene scene(route(), level(), {kVertex, kFragment});
    scene.recipe.sources = {{kVertex, shader(kVertex, each.z)}, {kFragment, shader(kFragment)}};
    const Program program(scene.device, route(), scene.recipe);
    scene.set_negative_one_to_one(true);
    scene.bind(program);
    scene.draw();
    scene.set_negative_one_to_one(false);
    scene.draw();
    scene.set_negative_one_to_one(true);
    scene.draw();
    scene.bind(program);
    scene.draw();
    scene.bind(program);
    scene.set_negative_one_to_one(false);
    scene.draw();
    EXPECT_EQ(scene.results(&Seen::depth),
              (std::vector{each.on, each.off, each.on, each.on, each.off}))
        << each.patches;
    EXPECT_EQ(scene.results(&Seen::flipped),
              std::vector<int>(5, std::strstr(each.patches, "flip-y") != nullptr));
  }
}

// The rule leaves the second program without variants.
TEST_P(DrawState, AVariantDoesNotDisplaceWhatIsBoundAfterIt) {
  const Code patched = shader(kVertex, 0);
  const test::TempFolder folder;
  const std::string rule = "version = 1\n[[rule]]\npatches = ['clip-depth']\nhash = '" +
                           hash_text(module_hash(patched)) + "'";
  const test::WithLayer layer(
      test::Environment{{"SHADERMEND_RULES", folder.write("a.toml", rule)}});
  Scene scene(route(), level(), {kVertex, kFragment});
  scene.recipe.sources = {{kVertex, patched}, {kFragment, shader(kFragment)}};
  const Program first(scene.device, route(), scene.recipe);
  scene.recipe.sources[0].code = shader(kVertex, 0.25F);
  const Program second(scene.device, route(), scene.recipe);
  for (const bool negative : {true, false}) {
    scene.bind(first);
    scene.set_negative_one_to_one(negative);
    scene.bind(second);
    scene.draw();
    scene.bind(first);
    scene.draw();
  }
  EXPECT_EQ(scene.results(&Seen::depth), (std::vector{625, 500, 250, 500}));
}

TEST_P(LastStage, PositionChangesOnceWhicheverStagesAreBound) {
  const bool linked = route() == Route::LinkedShaderObjects;
  for (const auto& [patched, from_binary] :
       {std::pair{false, false}, {true, false}, {true, true}}) {
    SCOPED_TRACE(from_binary ? "from binaries" : "from SPIR-V");
    const test::WithLayer layer(
        test::Environment{{"SHADERMEND_PATCHES", patched ? "clip-depth,flip-y" : "isnan"}});
    Scene scene(route(), level(), {kStages.begin(), kStages.end()});
    const auto all = scene.create({kStages.begin(), kStages.end()}, false, from_binary);
    const auto tessellating =
        linked ? scene.create({kVertex, kControl, kEvaluation}, true, from_binary) : all;
    scene.bind(kFragment, all[4]);
    std::vector<int> depths;
    for (const bool tessellation : {false, true, false}) {
      // An unlinked vertex shader stays bound while the later stages come and go.
      if (linked || depths.empty()) scene.bind(kVertex, tessellation ? tessellating[0] : all[0]);
      scene.bind(kControl, tessellation ? tessellating[1] : VK_NULL_HANDLE);
      scene.bind(kEvaluation, tessellation ? tessellating[2] : VK_NULL_HANDLE);
      for (const bool negative : {false, true}) {
        scene.set_negative_one_to_one(negative);
        for (const bool geometry : {true, false}) {
          scene.bind(kGeometry, geometry ? all[3] : VK_NULL_HANDLE);
          scene.draw();
          depths.push_back(patched || negative ? 500 : 0);
        }
      }
    }
    EXPECT_EQ(scene.results(&Seen::depth), depths);
    EXPECT_EQ(scene.results(&Seen::flipped), std::vector<int>(depths.size(), patched));
  }
}

// Of the standard sample locations, eight lie on the odd sixteenths of a pixel.
TEST_P(SampleCount, DecidesWhetherFragCoordIsAtASample) {
  const test::WithLayer layer({{"SHADERMEND_DEFECTS", "integer-fragcoord"},
                               {"SHADERMEND_PATCHES", "fragcoord-half-pixel"}});
  Scene scene(route(), level(), {kVertex, kFragment}, "Multisampled");
  const VkPipelineRenderingCreateInfo formats{.sType = TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                              .depthAttachmentFormat = kDepthFormat};
  scene.recipe.next = &formats;
  scene.recipe.sources = {{kVertex, shader(kVertex)}, {kFragment, shader(kFragment)}};
  scene.recipe.min_sample_shading = 0.25F;
  scene.recipe.dynamic_states.push_back(VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT);
  const Program program(scene.device, route(), scene.recipe);
  scene.bind(program);
  scene.set_negative_one_to_one(false);
  for (const auto samples : {VK_SAMPLE_COUNT_8_BIT, VK_SAMPLE_COUNT_4_BIT, VK_SAMPLE_COUNT_1_BIT,
                             VK_SAMPLE_COUNT_8_BIT}) {
    DEVICE_COMMAND(scene.device, vkCmdSetRasterizationSamplesEXT)(scene.commands, samples);
    scene.draw(samples);
  }
  constexpr int kCentre = 1 << 8;
  EXPECT_EQ(scene.results(&Seen::sixteenths), (std::vector{0xAAAA, kCentre, kCentre, 0xAAAA}));
}

}  // namespace
}  // namespace shadermend::layer_test
