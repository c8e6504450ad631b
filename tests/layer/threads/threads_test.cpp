#include <thread>

#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

using Threads = MockTest;

// The mock hands a freed handle to the next thread that asks, on both devices alike, so a layer
// that is late to forget one gives a pipeline another thread's code.
TEST_F(Threads, EightCreateAndDestroyOnTwoDevices) {
  set_variable("SHADERMEND_LOG", "info");
  set_variable("SHADERMEND_DUMP", path("dump"));
  mock::behaviour().record_calls = false;
  start(kMainPatches);
  const Device second(instance(), device_options());
  std::vector<std::thread> threads;
  for (Word index = 0; index < 8; ++index) {
    threads.emplace_back([&, index] {
      for (const Way& way : all_ways()) {
        Recipe recipe = way.recipe();
        recipe.samples = VK_SAMPLE_COUNT_4_BIT;
        recipe.min_sample_shading = index % 4 < 2 ? 1 : 0;
        for (Source& source : recipe.sources) source.code[2] = index;
        const bool per_sample = recipe.min_sample_shading > 0 && !makes_shader_objects(way.route);
        const Codes expected = mended_codes(recipe, {.sample_shading = per_sample});
        for (int round = 0; round < 4; ++round) {
          const Program program(index % 2 ? device() : second, way.route, recipe);
          EXPECT_EQ(codes(program), expected) << way;
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(lines_with("shadermend:"), lines_with("")) << "lines of the log are torn";
}

TEST_F(Threads, DevicesComeAndGoWhileOthersAreInUse) {
  mock::behaviour().record_calls = false;
  start(kMainPatches);
  const Way way = ways_with(VK_SHADER_STAGE_VERTEX_BIT).front();
  const Recipe recipe = way.recipe();
  const Codes expected = mended_codes(recipe);
  const DeviceOptions options = device_options();
  // One instance a thread, made beforehand: the loader's own lists are not what is under test.
  std::array<Instance, 4> instances;
  std::vector<std::thread> threads;
  for (const Instance& own : instances) {
    threads.emplace_back([&] {
      for (int round = 0; round < 20; ++round) {
        const Device passing(own, options);
        EXPECT_EQ(codes(Program(passing, way.route, recipe)), expected);
        EXPECT_EQ(codes(Program(device(), way.route, recipe)), expected);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace shadermend::layer_test
