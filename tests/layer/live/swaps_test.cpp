// Swaps on a real driver, under validation, while threads record, submit and create pipelines.
#include <barrier>
#include <deque>
#include <mutex>
#include <thread>

#include "layer/bindings/rig.hpp"
#include "layer/live/control.hpp"
#include "layer/support/routes.hpp"

namespace shadermend::layer_test {
namespace {

constexpr unsigned kSwaps = 1000;
constexpr unsigned kRecorders = 4;
constexpr unsigned kSwapVersions = 3;  // The application's own is 0.

Code code_of_version(unsigned version) {
  return Rig::code("results[0].x = " + std::to_string(version) + ";");
}

class Recorder {
 public:
  Recorder(Rig& rig, std::mutex& queue_mutex)
      : rig_(rig), device_(*rig.device), queue_mutex_(queue_mutex), results_(rig.buffer()) {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    EXPECT_EQ(vkCreateCommandPool(device_, &pool, nullptr, &pool_), VK_SUCCESS);
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    EXPECT_EQ(vkAllocateCommandBuffers(device_, &one, &commands_), VK_SUCCESS);
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr,
                                  VK_FENCE_CREATE_SIGNALED_BIT};
    EXPECT_EQ(vkCreateFence(device_, &fence, nullptr, &fence_), VK_SUCCESS);
    vkGetDeviceQueue(device_, 0, 0, &queue_);
  }
  ~Recorder() {
    vkDestroyFence(device_, fence_, nullptr);
    vkDestroyCommandPool(device_, pool_, nullptr);
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Returns what the last dispatch wrote.
  unsigned finish() {
    EXPECT_EQ(vkWaitForFences(device_, 1, &fence_, VK_TRUE, ~std::uint64_t{0}), VK_SUCCESS);
    EXPECT_EQ(vkResetFences(device_, 1, &fence_), VK_SUCCESS);
    EXPECT_EQ(vkResetCommandPool(device_, pool_, 0), VK_SUCCESS);
    return results_.data[0][0];
  }

  void submit(VkPipeline pipeline, bool dispatches) {
    Rig::begin(commands_, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (dispatches) {
      Rig::bind(commands_, rig_.plain_layout, 0, results_);
      vkCmdDispatch(commands_, 1, 1, 1);
    }
    EXPECT_EQ(vkEndCommandBuffer(commands_), VK_SUCCESS);
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
    const std::lock_guard lock(queue_mutex_);
    EXPECT_EQ(vkQueueSubmit(queue_, 1, &info, fence_), VK_SUCCESS);
  }

 private:
  const Rig& rig_;
  VkDevice device_;
  std::mutex& queue_mutex_;
  Rig::Buffer results_;
  VkQueue queue_{};
  VkCommandPool pool_{};
  VkCommandBuffer commands_{};
  VkFence fence_{};
};

// Each swap runs beside one round of every thread, and while the work of the round before is still
// pending. Validation reports a pipeline that is destroyed in use, or never.
TEST(LiveSwaps, AThousandWhileFourThreadsRecordAndCreatePipelines) {
  LiveControl control;
  Rig rig({.settings = {{"SHADERMEND_PATCHES", ""}, {"SHADERMEND_DEFECTS", ""}}});
  const Recipe recipe{.sources = {{VK_SHADER_STAGE_COMPUTE_BIT, code_of_version(0)}},
                      .layout = rig.plain_layout};
  std::array<std::string, kSwapVersions> rules;
  for (unsigned version = 1; version < kSwapVersions; ++version)
    rules[version] = control.replacing(recipe.sources[0].code, code_of_version(version));
  const Program shared(*rig.device, Route::Module, recipe);

  std::mutex queue_mutex;
  std::deque<Recorder> recorders;
  std::barrier step(kRecorders + 1);
  std::vector<std::jthread> threads;
  for (unsigned index = 0; index < kRecorders; ++index) {
    threads.emplace_back([&, index, &recorder = recorders.emplace_back(rig, queue_mutex)] {
      // A dispatch makes the driver compile, which takes long.
      const auto dispatches = [](unsigned swap) { return swap % 25 == 1; };
      std::optional<Program> own;
      for (unsigned swap = 1; swap <= kSwaps + 1; ++swap) {
        step.arrive_and_wait();
        const unsigned seen = recorder.finish();
        if (dispatches(swap - 1)) {
          EXPECT_NE(seen, swap % kSwapVersions) << "swap " << swap - 1 << " ran an older version";
        }
        own.reset();
        if (swap > kSwaps) break;
        if (swap % kRecorders == index) own.emplace(*rig.device, Route::Module, recipe);
        recorder.submit(own ? own->pipeline() : shared.pipeline(), dispatches(swap));
      }
    });
  }
  for (unsigned swap = 1; swap <= kSwaps; ++swap) {
    step.arrive_and_wait();
    const ipc::Reply reply = control.apply(rules[swap % kSwapVersions]);
    EXPECT_GE(reply.changed_pipelines, 1U);
    EXPECT_EQ(shortfalls_of(reply), "");
  }
  step.arrive_and_wait();
}

}  // namespace
}  // namespace shadermend::layer_test
