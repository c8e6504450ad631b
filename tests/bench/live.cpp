// What `--live` costs while nothing changes, and how soon a saved edit shows.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "bench/lighting.hpp"
#include "bench/sections.hpp"
#include "gpu/graphics_pipeline.hpp"
#include "os/files.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::bench {
namespace {

constexpr auto kDrawing = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr VkRect2D kLiveArea{{0, 0}, {8, 8}};

// The last float of the buffer tells which version has drawn.
Shaders edited_lighting(int version) {
  return lighting_draw(fmt::format(
      "void main() {{ results[63] = vec4(shade(gl_FragCoord.xyz, 1u).rgb, {}); }}", version));
}

// One command buffer, inside a render pass, with the lighting shader's resources bound.
class LitFrame {
 public:
  explicit LitFrame(const Device& device)
      : device_(device),
        submission(device->state()),
        layout_(submission.bind(resources_, kDrawing)) {
    const gpu::Commands& vk = submission.vk;
    const VkSubpassDescription subpass{};
    pass_ = submission.make<VkRenderPass>(
        vk.CreateRenderPass, vk.DestroyRenderPass,
        VkRenderPassCreateInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                               .subpassCount = 1,
                               .pSubpasses = &subpass});
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass_,
        submission.make<VkFramebuffer>(
            vk.CreateFramebuffer, vk.DestroyFramebuffer,
            VkFramebufferCreateInfo{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = pass_,
                                    .width = kLiveArea.extent.width,
                                    .height = kLiveArea.extent.height,
                                    .layers = 1}),
        kLiveArea};
    vk.CmdBeginRenderPass(submission.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  }

  // They last as long as this, and serve in other frames too.
  std::vector<VkPipeline> pipelines(const Shaders& shaders, std::size_t count) {
    const std::array stages{submission.stage(shaders[0]), submission.stage(shaders[1])};
    const gpu::Draw state{
        .width = kLiveArea.extent.width, .height = kLiveArea.extent.height, .targets = {}};
    std::vector<VkPipeline> made(count);
    for (VkPipeline& each : made)
      each = gpu::graphics_pipeline(submission, stages, state, layout_, pass_);
    return made;
  }

  // Returns the version that has drawn.
  int draw(VkPipeline pipeline) {
    submission.vk.CmdBindPipeline(submission.commands, kDrawing, pipeline);
    submission.vk.CmdDraw(submission.commands, 3, 1, 0, 0);
    submission.vk.CmdEndRenderPass(submission.commands);
    submission.finish();
    return static_cast<int>(gpu::values_of<float>(resources_.buffers[0].bytes).back());
  }

 private:
  Device device_;
  gpu::Resources resources_ = lighting_resources();

 public:
  gpu::Submission submission;

 private:
  VkPipelineLayout layout_;
  VkRenderPass pass_;
};

// Of binds and draws that go round `count` pipelines, less that of an empty frame. The
// commands are those that vkGetDeviceProcAddr gives, as in a game.
Figure recording_time(Table& table, const Device& device, std::size_t count, std::size_t rounds) {
  const auto owner = std::make_shared<LitFrame>(device);
  const auto bind =
      reinterpret_cast<PFN_vkCmdBindPipeline>(device_command(device, "vkCmdBindPipeline"));
  const auto draw = reinterpret_cast<PFN_vkCmdDraw>(device_command(device, "vkCmdDraw"));
  const auto record = [device, bind, draw, owner, rounds,
                       pipelines = owner->pipelines(edited_lighting(0), count)] {
    const LitFrame frame(device);
    for (std::size_t round = 0; round < rounds; ++round) {
      for (VkPipeline pipeline : pipelines) {
        bind(frame.submission.commands, kDrawing, pipeline);
        draw(frame.submission.commands, 3, 1, 0, 0);
      }
    }
  };
  return table.time(record) - table.time([device] { const LitFrame empty(device); });
}

// Of binding each pipeline once, and of ending and submitting the command buffer.
Figure submitting_time(Table& table, const Device& device, std::size_t count) {
  const auto owner = std::make_shared<LitFrame>(device);
  const auto submit = [device, owner](std::vector<VkPipeline> pipelines) {
    return [device, owner, bound = std::move(pipelines)] {
      LitFrame frame(device);
      gpu::Submission& submission = frame.submission;
      for (VkPipeline pipeline : bound)
        submission.vk.CmdBindPipeline(submission.commands, kDrawing, pipeline);
      submission.vk.CmdEndRenderPass(submission.commands);
      submission.finish();
    };
  };
  return table.time(submit(owner->pipelines(edited_lighting(0), count))) - table.time(submit({}));
}

// The shaders are known already, so their code does not count.
double heap_for_each_pipeline(const Device& device) {
  constexpr std::size_t kPipelines = 200;
  const auto held = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const Shaders shaders = edited_lighting(0);
  LitFrame frame(device);
  frame.pipelines(shaders, 1);
  const double before = held();
  frame.pipelines(shaders, kPipelines);
  return (held() - before) / kPipelines;
}

// `show` gets each new version, and returns once that has drawn.
double median_milliseconds(const std::function<void(int)>& show) {
  std::array<double, 15> times{};
  int version = 1;
  for (double& time : times) {
    // So that the saves fall at different times between two looks at the files.
    std::this_thread::sleep_for(std::chrono::milliseconds(7 * version));
    const auto start = std::chrono::steady_clock::now();
    show(++version);
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double milliseconds_to_screen(const Device& device, const Path& replacements) {
  const Shaders original = edited_lighting(0);
  const Path file = replacements / (hash_text(module_hash(original[1].words)) + ".spv");
  LitFrame owner(device);
  VkPipeline pipeline = owner.pipelines(original, 1)[0];
  const double time = median_milliseconds([&](int version) {
    write_file(file, bytes_of(edited_lighting(version)[1].words));
    for (int frames = 0; LitFrame(device).draw(pipeline) != version; ++frames) {
      if (frames == 5000) throw std::runtime_error("a saved edit did not show");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  std::filesystem::remove(file);
  return time;
}

double milliseconds_of_driver(const Device& device) {
  std::vector<Shaders> versions(20);
  for (std::size_t i = 0; i < versions.size(); ++i)
    versions[i] = edited_lighting(static_cast<int>(i));
  return median_milliseconds([&](int version) {
    LitFrame frame(device);
    frame.draw(frame.pipelines(versions.at(static_cast<std::size_t>(version)), 1)[0]);
  });
}

}  // namespace

void live_cost(Table& table) {
  const Path folder = Path(BUILD_FOLDER) / "tests/bench/replacements";
  std::filesystem::remove_all(folder);
  create_folder(folder);
  const Device bare = bare_device();
  const Device live = device_with({{"SHADERMEND_LIVE", "1"}, {"SHADERMEND_REPLACE", folder}},
                                  [] { return layered_device(""); });

  table.row("Memory for each pipeline, with the driver's for its switches",
            known((heap_for_each_pipeline(live) - heap_for_each_pipeline(bare)) / 1024), "KiB");
  const double driver = milliseconds_of_driver(bare);
  const double whole = milliseconds_to_screen(live, folder);
  table.row("From a saved edit to the screen", known(whole), "ms", at_most(1000));
  table.row("Of that, all but the driver's compiling and drawing",
            known(100 * (whole - driver) / whole), "%");
  const Figure with = recording_time(table, live, 200, 50);
  const Figure without = recording_time(table, bare, 200, 50);
  table.row("Recording a bind and a draw while nothing changes", with / without, "x the time",
            at_most(1.2));
  table.row("Added to each such pair", (with - without) / known(200 * 50 * 1e-9), "ns");
  table.row("The same for a pipeline's first bind in a command buffer",
            (recording_time(table, live, 500, 1) - recording_time(table, bare, 500, 1)) /
                known(500 * 1e-9),
            "ns");
  table.row(
      "The same with ending and submitting the command buffer",
      (submitting_time(table, live, 500) - submitting_time(table, bare, 500)) / known(500 * 1e-9),
      "ns");
}

}  // namespace shadermend::bench
