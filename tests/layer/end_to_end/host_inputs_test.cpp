// What the layer feeds to graphics and ray-tracing shaders, on a real driver.
#include <gtest/gtest.h>

#include "layer/end_to_end/execute.hpp"
#include "support/harness.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {
namespace {

class FedInputs : public testing::TestWithParam<Way> {};
INSTANTIATE_TEST_SUITE_P(, FedInputs, testing::ValuesIn(runnable_ways()),
                         testing::PrintToStringParamName());

// The last stage reads nothing in the second round, and must still fit the others' layout.
TEST_P(FedInputs, ReachEveryStageByEveryRoute) {
  const Way& way = GetParam();
  const test::WithLayer layer({{"SHADERMEND_DEFECTS", "no-array-length,no-num-workgroups"},
                               {"SHADERMEND_PATCHES", "array-length,num-workgroups"},
                               {"SHADERMEND_VALIDATE", "1"}});
  for (std::size_t readers = way.stages.size(); readers > 0 && readers + 1 >= way.stages.size();
       --readers) {
    Recipe recipe = way.recipe(measuring_shader);
    if (readers < way.stages.size()) recipe.sources.back().code = plain_shader(way.stages.back());
    Session session(way);
    const Report report = execute(session, way, recipe);
    for (std::size_t i = 0; i < readers; ++i) {
      const Stage stage = stage_of(way.stages[i]);
      const auto slot = static_cast<std::size_t>(stage);
      EXPECT_EQ(report.nan_tests[slot], Report::kRan | Report::kStages)
          << shadermend::name_of(stage);
      const bool has_count = stage == Stage::Compute || stage == Stage::Task ||
                             (stage == Stage::Mesh && !makes_shader_objects(way.route));
      if (!has_count) continue;
      EXPECT_EQ(report.ids[slot][0], (std::array<Word, 4>{2, 1, 1, 1}));
    }
  }
  EXPECT_EQ(test::contains(layer.log(), "a task shader gives this mesh shader its count"),
            way.has(VK_SHADER_STAGE_MESH_BIT_EXT) && makes_shader_objects(way.route));
}

using Row = std::array<Word, 4>;

// A set whose only binding is a new buffer of that many zero words.
struct WordsInSet {
  WordsInSet(Session& session, VkDescriptorSetLayout layout, std::size_t count) {
    gpu::Submission& submission = session.submission();
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    const VkDescriptorSetAllocateInfo request{
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), nullptr,
        submission.make<VkDescriptorPool>(
            vkCreateDescriptorPool, vkDestroyDescriptorPool,
            VkDescriptorPoolCreateInfo{TYPE(DESCRIPTOR_POOL_CREATE_INFO), nullptr, 0, 1, 1, &size}),
        1, &layout};
    gpu::check(vkAllocateDescriptorSets(session.device(), &request, &set), "allocating a set");
    const std::vector<Word> zeros(count);
    const gpu::MappedBuffer buffer =
        submission.buffer(zeros.data(), count * sizeof(Word), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    words = static_cast<const Word*>(buffer.data);
    const VkDescriptorBufferInfo whole{buffer.handle, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{
        TYPE(WRITE_DESCRIPTOR_SET), nullptr, set, 0, 0, 1, size.type, nullptr, &whole};
    vkUpdateDescriptorSets(session.device(), 1, &write, 0, nullptr);
  }

  VkDescriptorSet set{};
  const Word* words = nullptr;
};

// Draws with no attachment, by shaders that write `rows` at binding 0.
class FedDraws {
 public:
  explicit FedDraws(const Way& way, const DeviceOptions& extra = {})
      : session(way, extra),
        submission(session.submission()),
        commands(submission.commands),
        route_(way.route) {
    recipe.layout = submission.bind(resources_, VK_PIPELINE_BIND_POINT_GRAPHICS);
    recipe.set_layout = buffer_set_layout(submission);
    recipe.dynamic_states = {VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_VIEWPORT};
  }

  void add(VkShaderStageFlagBits stage, const std::string& text) {
    const bool is_mesh =
        stage == VK_SHADER_STAGE_MESH_BIT_EXT || stage == VK_SHADER_STAGE_TASK_BIT_EXT;
    const std::string head =
        is_mesh ? "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 1) in;\n" : "";
    recipe.sources.push_back(
        {stage, test::glsl(stage_of(stage),
                           "#version 460\n" + head +
                               "layout(binding = 0) buffer Rows { uvec4 rows[]; };\n" + text,
                           {.version = is_mesh ? kVersion1_4 : kVersion1_3})
                    .words});
  }

  // It covers one pixel.
  void bind(VkCommandBuffer into, VkOffset2D pixel = {}) {
    if (!program_) program_.emplace(session.device(), route_, recipe);
    gpu::check(program_->result(), "creating the shaders");
    vkCmdBindPipeline(into, VK_PIPELINE_BIND_POINT_GRAPHICS, program_->pipeline());
    const VkViewport viewport{0, 0, 64, 64, 0, 1};
    const VkRect2D scissor{pixel, {1, 1}};
    vkCmdSetViewport(into, 0, 1, &viewport);
    vkCmdSetScissor(into, 0, 1, &scissor);
  }

  void render(VkRect2D area, const std::function<void()>& record) {
    const VkRenderingInfo rendering{
        .sType = TYPE(RENDERING_INFO), .renderArea = area, .layerCount = 1};
    vkCmdBeginRendering(commands, &rendering);
    record();
    vkCmdEndRendering(commands);
    submission.barrier();
  }

  std::vector<Row> finish() {
    submission.finish();
    return gpu::values_of<Row>(resources_.buffers[0].bytes);
  }

  Session session;
  gpu::Submission& submission;
  VkCommandBuffer commands;
  Recipe recipe;

 private:
  Route route_;
  gpu::Resources resources_{{gpu::storage(0, std::vector<Row>(4))}};
  std::optional<Program> program_;
};

// Each draw's first stage puts its count in the row that its z names.
std::vector<Row> drawn_counts(bool with_task, const char* patches) {
  const test::WithLayer layer(
      {{"SHADERMEND_DEFECTS", "no-num-workgroups"}, {"SHADERMEND_PATCHES", patches}});
  FedDraws draws({Route::Module, "Mesh", {VK_SHADER_STAGE_MESH_BIT_EXT}},
                 {{VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME}});
  const std::string note =
      "if (gl_NumWorkGroups.z != 0) rows[gl_NumWorkGroups.z - 1] = uvec4(gl_NumWorkGroups, 1);";
  if (with_task)
    draws.add(VK_SHADER_STAGE_TASK_BIT_EXT,
              "void main() {" + note + "EmitMeshTasksEXT(1, 1, 1); }");
  draws.add(VK_SHADER_STAGE_MESH_BIT_EXT,
            "layout(points, max_vertices = 1, max_primitives = 1) out; void main() {" +
                (with_task ? "" : note) + "SetMeshOutputsEXT(0, 0); }");
  // A count of draws, and then four draws' arguments with a word between them.
  const std::vector<Row> arguments{{1}, {6, 2, 2}, {3, 5, 3}, {2, 7, 4}, {9, 9, 4}};
  VkBuffer buffer = draws.submission
                        .buffer(arguments.data(), arguments.size() * sizeof(Row),
                                VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
                        .handle;
  VkDevice device = draws.session.device();
  draws.bind(draws.commands);
  draws.render(kArea, [&] {
    DEVICE_COMMAND(device, vkCmdDrawMeshTasksEXT)(draws.commands, 4, 3, 1);
    DEVICE_COMMAND(device, vkCmdDrawMeshTasksIndirectEXT)
    (draws.commands, buffer, sizeof(Row), 2, sizeof(Row));
    DEVICE_COMMAND(device, vkCmdDrawMeshTasksIndirectCountEXT)
    (draws.commands, buffer, 3 * sizeof(Row), buffer, 0, 2, sizeof(Row));
  });
  return draws.finish();
}

TEST(MeshCounts, AreThoseOfDirectIndirectAndCountedDraws) {
  const std::vector<Row> right{{4, 3, 1, 1}, {6, 2, 2, 1}, {3, 5, 3, 1}, {2, 7, 4, 1}};
  EXPECT_EQ(drawn_counts(false, "num-workgroups"), right);
  EXPECT_EQ(drawn_counts(true, "num-workgroups"), right);
  EXPECT_EQ(drawn_counts(true, ""), std::vector<Row>(4));
}

// The task shader has nothing to patch, and starts another count of mesh workgroups from each of
// its own. Those put their count and a part of the payload in that workgroup's row.
std::vector<Row> counts_after_a_task(Route route, test::Environment settings) {
  settings.emplace("SHADERMEND_DEFECTS", "no-num-workgroups");
  const test::WithLayer layer(settings);
  FedDraws draws({route, "Mesh", {VK_SHADER_STAGE_MESH_BIT_EXT}});
  const std::string payload =
      "struct Load { vec3 pad; uint values[2]; }; taskPayloadSharedEXT Load load;";
  draws.add(VK_SHADER_STAGE_TASK_BIT_EXT, payload + R"(
    void main() {
      const uint own = gl_WorkGroupID.x;
      load = Load(vec3(0), uint[](own, 40 + own));
      if (own == 2) EmitMeshTasksEXT(7, 1, 3);
      EmitMeshTasksEXT(2 + own, 5 - own, 1 + own);
    })");
  draws.add(VK_SHADER_STAGE_MESH_BIT_EXT, payload + R"(
    layout(points, max_vertices = 1, max_primitives = 1) out;
    void main() {
      if (gl_WorkGroupID == uvec3(0)) rows[load.values[0]] = uvec4(gl_NumWorkGroups, load.values[1]);
      SetMeshOutputsEXT(0, 0);
    })");
  draws.bind(draws.commands);
  draws.render(kArea, [&] {
    DEVICE_COMMAND(draws.session.device(), vkCmdDrawMeshTasksEXT)(draws.commands, 3, 1, 1);
  });
  return draws.finish();
}

TEST(MeshCounts, AfterATaskShaderAreThoseThatItEmits) {
  const std::vector<Row> right{{2, 5, 1, 40}, {3, 4, 2, 41}, {7, 1, 3, 42}, {}};
  for (const Route route : {Route::Module, Route::Inline}) {
    EXPECT_EQ(counts_after_a_task(route, {{"SHADERMEND_PATCHES", "num-workgroups"}}), right);
  }
  const test::TempFolder folder;
  EXPECT_EQ(counts_after_a_task(Route::Module,
                                {{"SHADERMEND_PATCHES", "num-workgroups,clamp-index,private-io"},
                                 {"SHADERMEND_LIVE", "1"},
                                 {"SHADERMEND_LIVE_FOLDER", folder / "sockets"}}),
            right);
  EXPECT_EQ(counts_after_a_task(Route::Module, {}),
            (std::vector<Row>{{0, 0, 0, 40}, {0, 0, 0, 41}, {0, 0, 0, 42}, {}}));
}

const Way& plain_way() {
  static const Way kWay{
      Route::Module, "Vertex", {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT}};
  return kWay;
}

// The row of a pixel's column gets twice its y.
void add_flip_shaders(FedDraws& draws) {
  draws.recipe.sources.push_back(
      {VK_SHADER_STAGE_VERTEX_BIT, plain_shader(VK_SHADER_STAGE_VERTEX_BIT)});
  draws.add(VK_SHADER_STAGE_FRAGMENT_BIT,
            "void main() { rows[int(gl_FragCoord.x)].x = uint(2 * gl_FragCoord.y); }");
}

TEST(RenderArea, OfEachDynamicRenderingGivesTheHeight) {
  const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", "fragcoord-flip-y"}});
  FedDraws draws(plain_way());
  add_flip_shaders(draws);
  const std::array<VkRect2D, 3> areas{{{{0, 0}, {4, 10}}, {{0, 0}, {4, 50}}, {{0, 2}, {4, 5}}}};
  for (std::int32_t i = 0; i < 3; ++i) {
    draws.bind(draws.commands, {i, 3});
    draws.render(areas.at(i), [&] { vkCmdDraw(draws.commands, 3, 1, 0, 0); });
  }
  EXPECT_EQ(draws.finish(), (std::vector<Row>{{20 - 7}, {100 - 7}, {14 - 7}, {}}));
}

TEST(RenderArea, OfARenderPassReachesItsSecondaries) {
  const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", "fragcoord-flip-y"}});
  FedDraws draws(plain_way());
  add_flip_shaders(draws);
  gpu::Submission& submission = draws.submission;
  VkRenderPass pass = draws.recipe.render_pass = empty_render_pass(submission);
  VkRenderPassBeginInfo begin{
      TYPE(RENDER_PASS_BEGIN_INFO),
      nullptr,
      pass,
      submission.make<VkFramebuffer>(vkCreateFramebuffer, vkDestroyFramebuffer,
                                     VkFramebufferCreateInfo{.sType = TYPE(FRAMEBUFFER_CREATE_INFO),
                                                             .renderPass = pass,
                                                             .width = 64,
                                                             .height = 64,
                                                             .layers = 1}),
      {{0, 0}, {4, 30}}};
  vkCmdBeginRenderPass(draws.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  draws.bind(draws.commands, {0, 1});
  vkCmdDraw(draws.commands, 3, 1, 0, 0);
  vkCmdEndRenderPass(draws.commands);

  const VkCommandBufferAllocateInfo request{
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr,
      submission.make<VkCommandPool>(vkCreateCommandPool, vkDestroyCommandPool,
                                     VkCommandPoolCreateInfo{TYPE(COMMAND_POOL_CREATE_INFO)}),
      VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
  VkCommandBuffer secondary{};
  gpu::check(vkAllocateCommandBuffers(draws.session.device(), &request, &secondary), "allocating");
  const VkCommandBufferInheritanceInfo inherited{TYPE(COMMAND_BUFFER_INHERITANCE_INFO), nullptr,
                                                 pass};
  const VkCommandBufferBeginInfo continuing{TYPE(COMMAND_BUFFER_BEGIN_INFO), nullptr,
                                            VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                            &inherited};
  gpu::check(vkBeginCommandBuffer(secondary, &continuing), "beginning");
  const WordsInSet own(draws.session, draws.recipe.set_layout, 4);
  vkCmdBindDescriptorSets(secondary, VK_PIPELINE_BIND_POINT_GRAPHICS, draws.recipe.layout, 0, 1,
                          &own.set, 0, nullptr);
  draws.bind(secondary, {0, 1});
  vkCmdDraw(secondary, 3, 1, 0, 0);
  gpu::check(vkEndCommandBuffer(secondary), "ending");

  begin.renderArea.extent.height = 40;
  vkCmdBeginRenderPass(draws.commands, &begin, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  vkCmdExecuteCommands(draws.commands, 1, &secondary);
  vkCmdEndRenderPass(draws.commands);
  EXPECT_EQ(draws.finish()[0], Row{60 - 3});
  EXPECT_EQ(own.words[0], 80U - 3);
}

// The vertex library's layout has one set, and the fragment library's two, the first of them null.
// So the layer's set cannot follow the application's in both.
void expect_lengths_in_uneven_libraries(test::Environment settings) {
  settings.emplace("SHADERMEND_DEFECTS", "no-array-length");
  settings.emplace("SHADERMEND_PATCHES", "array-length");
  const test::WithLayer layer(settings);
  Session session({Route::Library, "Vertex", plain_way().stages});
  VkDevice device = session.device();
  gpu::Submission& submission = session.submission();
  const auto set_layout = [&](VkShaderStageFlags stage) {
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stage};
    return submission.make<VkDescriptorSetLayout>(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        VkDescriptorSetLayoutCreateInfo{TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, 1,
                                        &binding});
  };
  const std::vector sets{set_layout(VK_SHADER_STAGE_VERTEX_BIT),
                         set_layout(VK_SHADER_STAGE_FRAGMENT_BIT)};
  const auto layout = [&](const std::vector<VkDescriptorSetLayout>& some) {
    return submission.make<VkPipelineLayout>(
        vkCreatePipelineLayout, vkDestroyPipelineLayout,
        VkPipelineLayoutCreateInfo{TYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr,
                                   VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT,
                                   gpu::size_of(some), some.data()});
  };
  const WordsInSet first(session, sets[0], 5);
  const WordsInSet second(session, sets[1], 7);
  const std::array bound{first.set, second.set};

  Recipe recipe;
  recipe.sources = {{VK_SHADER_STAGE_VERTEX_BIT, test::glsl(Stage::Vertex, R"(
        layout(binding = 0) buffer B { uint words[]; };
        void main() {
          words[0] = words.length();
          gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
        })")
                                                     .words},
                    {VK_SHADER_STAGE_FRAGMENT_BIT, test::glsl(Stage::Fragment, R"(
        layout(set = 1, binding = 0) buffer B { uint words[]; };
        void main() { words[0] = words.length(); })")
                                                       .words}};
  recipe.layout = layout(sets);
  recipe.pre_rasterization_layout = layout({sets[0]});
  recipe.fragment_layout = layout({VK_NULL_HANDLE, sets[1]});
  recipe.render_pass = empty_render_pass(submission);
  const Program program(device, Route::Library, recipe);
  gpu::check(program.result(), "creating the shaders");
  vkCmdBindPipeline(submission.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, program.pipeline());
  vkCmdBindDescriptorSets(submission.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, recipe.layout, 0, 2,
                          bound.data(), 0, nullptr);
  draw(submission, device, plain_way(), recipe.render_pass);
  submission.finish();
  EXPECT_EQ(first.words[0], 5U);
  EXPECT_EQ(second.words[0], 7U);
}

TEST(IndependentSets, OfLibrariesMayDifferInNumber) { expect_lengths_in_uneven_libraries({}); }

TEST(IndependentSets, MayDoSoOnALiveDevice) {
  const test::TempFolder folder;
  expect_lengths_in_uneven_libraries(
      {{"SHADERMEND_LIVE", "1"}, {"SHADERMEND_LIVE_FOLDER", folder / "sockets"}});
}

}  // namespace
}  // namespace shadermend::layer_test
