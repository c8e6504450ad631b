// An ordinary Vulkan application, which knows nothing of the layer: it runs one shader and saves
// the picture.
#include <fstream>
#include <iostream>
#include <sstream>

#include "gpu/device.hpp"
#include "png/png.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::sample {
namespace {

constexpr Word kWorkgroupSide = 8;
constexpr Word kLargestSize = 4096;

constexpr std::string_view kCoveringTriangle = R"(#version 450
layout(location = 0) out vec2 place;
void main() {
  place = vec2(ivec2(gl_VertexIndex) & ivec2(1, 2)) * vec2(4, 2) - 1;
  gl_Position = vec4(place, 0, 1);
})";

gpu::Shader load_shader(const std::string& path, Stage stage) {
  std::ostringstream source;
  if (!(source << std::ifstream(path).rdbuf())) throw std::runtime_error(path + ": cannot read it");
  return {compile_glsl(source.str(), stage, {.file_name = path}), stage};
}

std::vector<gpu::Texel> render(const std::string& path, Word size) {
  gpu::Device device({.application = "demo-render"});
  std::cout << device.info().name << "\n";
  if (path.ends_with(".frag")) {
    const gpu::Shader triangle{compile_glsl(kCoveringTriangle, Stage::Vertex), Stage::Vertex};
    return device.run({triangle, load_shader(path, Stage::Fragment)}, {size, size}).colors[0];
  }
  const gpu::Texture picture{.size = size,
                             .levels = {std::vector<gpu::Texel>(std::size_t{size} * size)},
                             .kind = gpu::Texture::Kind::Storage};
  const gpu::Dispatch dispatch{{.textures = {picture}},
                               {size / kWorkgroupSide, size / kWorkgroupSide, 1}};
  return device.run(load_shader(path, Stage::Compute), dispatch).textures[0].levels[0];
}

}  // namespace
}  // namespace shadermend::sample

int main(int argc, char** argv) {
  using namespace shadermend::sample;
  const unsigned long size = argc == 4 ? std::strtoul(argv[2], nullptr, 10) : 0;
  if (size == 0 || size > kLargestSize || size % kWorkgroupSide != 0) {
    std::cerr << "Usage: demo-render SHADER.frag|SHADER.comp SIZE OUT.png\n"
                 "SIZE is a multiple of 8, up to 4096. A compute shader has 8 x 8 workgroups, and\n"
                 "writes the rgba32f image at binding 0.\n";
    return 2;
  }
  try {
    write_png(argv[3], bitmap_of(render(argv[1], size), static_cast<int>(size)));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "demo-render: " << error.what() << "\n";
    return 1;
  }
}
