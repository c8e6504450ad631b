// What the layer adds to Vulkan calls.
#include <fmt/core.h>

#include <thread>

#include "bench/devices.hpp"
#include "bench/sections.hpp"
#include "configs/every_config.hpp"
#include "gpu/submission.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::bench {
namespace {

std::function<void()> recording_dispatches(const Device& device) {
  const gpu::Shader shader{compile_glsl("#version 450\nvoid main() {}", Stage::Compute)};
  return [device, shader] {
    gpu::Submission submission(device->state());
    gpu::Resources none;
    submission.bind_new_pipeline(
        VK_PIPELINE_BIND_POINT_COMPUTE, submission.vk.CreateComputePipelines,
        VkComputePipelineCreateInfo{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = submission.stage(shader),
            .layout = submission.bind(none, VK_PIPELINE_BIND_POINT_COMPUTE)});
    for (int call = 0; call < 50'000; ++call)
      submission.vk.CmdDispatch(submission.commands, 1, 1, 1);
  };
}

}  // namespace

void layer(Table& table) {
  const Device bare = bare_device();
  const Device layered = layered_device(kMainThree);
  fmt::print("  on {}, {}\n", bare->info().name, bare->info().driver_info);
  const auto added = [&](const Modules& modules) {
    return table.time(creating_modules(layered, modules)) -
           table.time(creating_modules(bare, modules));
  };

  const PatchSet three = test::patch_set_from(kMainThree);
  const Modules untouched =
      corpus_where([&](Words module) { return !three.concerns(scan(module)); });
  table.row(fmt::format("Added to vkCreateShaderModule, no patch ({} modules)", untouched.size()),
            added(untouched) / table.time(bare_walk(untouched)), "bare walks", at_most(2));

  Modules compute = corpus_where([&](Words module) { return makes_pipeline(bare, module); });
  const auto share = [&](std::string_view title, Target target) {
    table.row(fmt::format("{} ({} modules)", title, compute.size()),
              added(compute) / table.time(creating_pipelines(bare, compute)) / known(0.01), "%",
              target);
  };
  share("The main three, of pipeline creation", at_most(1));
  std::erase_if(compute, [&](Words module) { return patch(module, three).words.empty(); });
  share("The same, on those that they change", {});

  table.row("vkCmdDispatch under num-workgroups, count not read",
            table.time(recording_dispatches(layered_device("num-workgroups"))) /
                table.time(recording_dispatches(bare)),
            "x the time", at_most(1.2));
}

void threads(Table& table) {
  const auto once = creating_modules(layered_device(kMainThree), corpus());
  const auto work = [once] {
    for (int round = 0; round < 10; ++round) once();
  };
  const auto on_threads = [work](std::size_t count) {
    return [=] {
      std::vector<std::jthread> running(count);
      for (std::jthread& thread : running) thread = std::jthread(work);
    };
  };
  table.row("vkCreateShaderModule with the main three, two against one",
            table.time(on_threads(1), Table::Clock::Wall) /
                table.time(on_threads(2), Table::Clock::Wall) / known(0.5),
            "x the work", at_least(1.8));
}

}  // namespace shadermend::bench
