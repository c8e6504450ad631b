// A small renderer with bloom, which knows nothing of the layer. shaders/marble.frag has a bug.
#include <chrono>
#include <iostream>
#include <string_view>
#include <thread>

#include "gpu/device.hpp"
#include "png/png.hpp"

namespace shadermend::sample {
namespace {

constexpr Word kSize = 256;

using Code = std::vector<Word>;
using Image = std::vector<gpu::Texel>;

class Renderer {
 public:
  // One full-screen pass, which reads `inputs` from binding 0 on.
  Image pass(const Code& fragment, const std::vector<Image>& inputs = {},
             const std::vector<float>& constants = {}) {
    gpu::Draw draw{kSize, kSize, {.push_constants = gpu::bytes_of(constants)}};
    for (const Image& input : inputs) {
      const auto binding = static_cast<Word>(draw.resources.textures.size());
      draw.resources.textures.push_back({binding, kSize, {input}});
    }
    return device_.run({{screen_, Stage::Vertex}, {fragment, Stage::Fragment}}, draw).colors[0];
  }

 private:
  gpu::Device device_{{.application = "Marbles"}};
  const Code screen_{
#include "screen.vert.inc"
  };
};

Image render(Renderer& renderer) {
  const Code sky{
#include "sky.frag.inc"
  };
  const Code floor{
#include "floor.frag.inc"
  };
  const Code marble{
#include "marble.frag.inc"
  };
  const Code bright{
#include "bright.frag.inc"
  };
  const Code blur{
#include "blur.frag.inc"
  };
  const Code tone{
#include "tone.frag.inc"
  };
  Image scene = renderer.pass(floor, {renderer.pass(sky)});
  scene = renderer.pass(marble, {scene}, {2.5F});
  Image glow = renderer.pass(bright, {scene});
  glow = renderer.pass(blur, {glow}, {1, 0});
  glow = renderer.pass(blur, {glow}, {0, 1});
  return renderer.pass(tone, {scene, glow});
}

}  // namespace
}  // namespace shadermend::sample

int main(int argc, char** argv) {
  using namespace shadermend::sample;
  const bool loops = argc > 1 && std::string_view(argv[1]) == "--loop";
  if (argc != (loops ? 3 : 2) || argv[argc - 1][0] == '-') {
    std::cerr << "Usage: marbles [--loop] OUT.png\n"
                 "With --loop it draws the picture again and again, until it is ended.\n";
    return 2;
  }
  try {
    for (Renderer renderer;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      write_png(argv[argc - 1], bitmap_of(render(renderer), kSize));
      if (!loops) return 0;
    }
  } catch (const std::exception& error) {
    std::cerr << "marbles: " << error.what() << "\n";
    return 1;
  }
}
