// Synchronization validation judges whether two dispatches are ordered.
#include "layer/bindings/rig.hpp"

namespace shadermend::layer_test {

namespace {

// One dispatch writes a buffer, and the next reads it with no barrier between. Returns the hazards.
std::size_t hazards_under(const char* patches) {
  Rig rig({.settings = {{"SHADERMEND_PATCHES", patches}, {"SHADERMEND_DEFECTS", ""}}});
  VkPipelineLayout layout = rig.layout({rig.set_layout, rig.set_layout});
  VkPipeline writing = rig.pipeline("other[0] = uvec4(1, 2, 3, 4);", layout);
  VkPipeline reading = rig.pipeline("results[0] = other[0] * 10;", layout);
  const Rig::Buffer between = rig.buffer();
  rig.run([&](VkCommandBuffer commands) {
    Rig::bind(commands, layout, 0, rig.results);
    Rig::bind(commands, layout, 1, between);
    for (VkPipeline pipeline : {writing, reading}) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdDispatch(commands, 1, 1, 1);
    }
  });
  const std::size_t hazards = std::erase_if(rig.messages.texts, [](const std::string& text) {
    return text.find("AFTER_WRITE") != text.npos;
  });
  if (hazards == 0) {
    EXPECT_EQ(rig.results.data[0], (Result{10, 20, 30, 40}));
  }
  return hazards;
}

TEST(CommandBarrier, OrdersTwoDispatches) {
  EXPECT_GE(hazards_under("isnan"), 1U);
  for (const char* patch :
       {"command-barrier", "command-barrier:when=before", "command-barrier:when=after"}) {
    EXPECT_EQ(hazards_under(patch), 0U) << patch;
  }
}

}  // namespace

}  // namespace shadermend::layer_test
