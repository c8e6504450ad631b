// Runs a compute shader and a draw, and prints what the driver made of them.
#include <fstream>
#include <iostream>
#include <iterator>
#include <limits>

#include "gpu/device.hpp"

namespace shadermend::gpu {
namespace {

Shader read_shader(const char* path, Stage stage) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string("cannot read ") + path);
  return {values_of<Word>(Bytes(std::istreambuf_iterator<char>(file), {})), stage};
}

void print_values(char** paths) {
  Device device;
  const std::vector<float> values{0, std::numeric_limits<float>::quiet_NaN(), 0, 0};
  const Resources left = device.run(read_shader(paths[0], Stage::Compute),
                                    {.resources = {.buffers = {storage(0, values)}}});
  const Picture picture = device.run(
      {read_shader(paths[1], Stage::Vertex), read_shader(paths[2], Stage::Fragment)}, Draw{});
  const std::vector<float> results = values_of<float>(left.buffers[0].bytes);
  std::cout << 8 * sizeof(void*) << "-bit: isnan " << results[1] << ", id " << results[3]
            << ", FragCoord " << picture.at(2, 0)[0] << '\n';
}

}  // namespace
}  // namespace shadermend::gpu

int main(int count, char** arguments) try {
  if (count != 4) {
    std::cerr << "usage: install_client COMPUTE.spv VERTEX.spv FRAGMENT.spv\n";
    return 2;
  }
  shadermend::gpu::print_values(arguments + 1);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "install_client: " << error.what() << '\n';
  return 1;
}
