// A game for the live commands. In each frame, every shader in FOLDER/scene draws one pixel, and
// the file FOLDER/frame gets the frame's number and the pixels. Those in FOLDER/unused only get a
// pipeline. Other files in FOLDER steer it:
//   fragile  It crashes rather than show a NaN.
//   quit     It destroys its device, and ends.
//   anew     It destroys its device, removes that file, and makes another device.
//   exit     It ends as it is.
//   fork     It starts a child, which stays until that file is gone.
//   unsetenv It unsets XDG_CONFIG_HOME once it has a device.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "gpu/graphics_pipeline.hpp"

namespace shadermend::gpu {
namespace {

namespace fs = std::filesystem;

constexpr VkFormat kFormat = VK_FORMAT_R32G32B32A32_SFLOAT;

class Scene {
 public:
  Scene(const Device::State& state, const Path& folder)
      : state_(state),
        vk_(state.vk),
        objects_(state),
        vertex_{read_module(folder / "vertex.spv"), Stage::Vertex} {
    const std::vector<Path> files = list_folder(folder / "scene");
    width_ = size_of(files);
    image_ = objects_.image(kFormat, width_, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    const VkAttachmentDescription attachment{.format = kFormat,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_GENERAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &color};
    pass_ = objects_.make<VkRenderPass>(
        vk_.CreateRenderPass, vk_.DestroyRenderPass,
        VkRenderPassCreateInfo{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1,
                               &attachment, 1, &subpass});
    target_ = objects_.make<VkFramebuffer>(
        vk_.CreateFramebuffer, vk_.DestroyFramebuffer,
        VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_, 1,
                                &image_.view, width_, 1, 1});
    layout_ = objects_.make<VkPipelineLayout>(
        vk_.CreatePipelineLayout, vk_.DestroyPipelineLayout,
        VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
    for (const Path& file : files) add_pipeline(file);
    if (!fs::exists(folder / "unused")) return;
    for (const Path& file : list_folder(folder / "unused")) add_pipeline(file);
  }

  std::vector<Texel> draw() const {
    std::vector<Texel> pixels(width_);
    Submission frame(state_);
    const VkClearValue clear{};
    const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      nullptr,
                                      pass_,
                                      target_,
                                      {{}, {width_, 1}},
                                      1,
                                      &clear};
    vk_.CmdBeginRenderPass(frame.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (VkPipeline pipeline : std::span(pipelines_).first(width_)) {
      vk_.CmdBindPipeline(frame.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      vk_.CmdDraw(frame.commands, 3, 1, 0, 0);
    }
    vk_.CmdEndRenderPass(frame.commands);
    frame.read_back(image_, pixels.data(), pixels.size() * sizeof(Texel));
    frame.finish();
    return pixels;
  }

 private:
  void add_pipeline(const Path& file) {
    Submission modules(state_);
    const Shader fragment{read_module(file), Stage::Fragment};
    const std::array stages{modules.stage(vertex_), modules.stage(fragment)};
    const VkOffset2D pixel{static_cast<std::int32_t>(pipelines_.size()), 0};
    pipelines_.push_back(
        graphics_pipeline(objects_, stages, {.width = 1, .height = 1}, layout_, pass_, pixel));
  }

  const Device::State& state_;
  const Commands& vk_;
  Submission objects_;
  Shader vertex_;
  Word width_ = 0;
  Image image_;
  VkRenderPass pass_ = VK_NULL_HANDLE;
  VkFramebuffer target_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::vector<VkPipeline> pipelines_;
};

void play(const Path& folder, float& frame) {
  constexpr unsigned kMicrosecondsBetweenFrames = 10'000;
  const Device device({.application = "Pixels"});
  const Scene scene(device.state(), folder);
  if (fs::exists(folder / "unsetenv")) ::unsetenv("XDG_CONFIG_HOME");
  const Path fork_order = folder / "fork";
  bool has_forked = false;
  for (; !fs::exists(folder / "quit") && !fs::exists(folder / "anew");
       ++frame, ::usleep(kMicrosecondsBetweenFrames)) {
    std::vector<Texel> pixels = scene.draw();
    const auto is_nan = [](const Texel& pixel) { return std::isnan(pixel[0]); };
    if (fs::exists(folder / "fragile") && std::ranges::any_of(pixels, is_nan)) std::raise(SIGKILL);
    pixels.insert(pixels.begin(), {frame});
    const Bytes bytes = bytes_of(pixels);
    write_file(folder / "frame", {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    if (fs::exists(folder / "exit")) std::exit(0);
    if (has_forked || !fs::exists(fork_order)) continue;
    has_forked = true;
    if (::fork() != 0) continue;
    while (::access(fork_order.c_str(), F_OK) == 0) ::usleep(kMicrosecondsBetweenFrames);
    ::_exit(0);
  }
}

}  // namespace
}  // namespace shadermend::gpu

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: live_client FOLDER");
  const std::filesystem::path folder = argv[1];
  float frame = 1;
  do {
    shadermend::gpu::play(folder, frame);
  } while (std::filesystem::remove(folder / "anew"));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
