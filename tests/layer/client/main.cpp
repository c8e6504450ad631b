// An application for tests that need a whole process: mock_client IN OUT [FLAG...]. It creates the
// module IN, and writes what the mock driver got to OUT.
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>

#include "layer/driver/driver.hpp"
#include "layer/support/application.hpp"

int main(int argc, char** argv) {
  using namespace shadermend;
  using namespace shadermend::layer_test;
  if (argc < 3) return 2;
  const std::set<std::string_view> flags(argv + 3, argv + argc);

  InstanceOptions options;
  if (flags.contains("--ask-for-layer")) options.layers = {kLayerName};
  if (flags.contains("--die-in-driver")) {
    mock::behaviour().on_module = [](const mock::Shader&) {
      std::raise(SIGKILL);
      return VK_ERROR_UNKNOWN;
    };
  }
  if (flags.contains("--look-first")) {
    // As launchers and translators do, to see which devices there are.
    const Instance look(options);
    const Device device(look);
  }
  const Instance instance(options);
  const Device device(instance);
  std::ifstream in(argv[1], std::ios::binary);
  const std::vector<char> bytes{std::istreambuf_iterator<char>(in), {}};
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      bytes.size(),
                                      reinterpret_cast<const std::uint32_t*>(bytes.data())};
  VkShaderModule module{};
  if (vkCreateShaderModule(device, &info, nullptr, &module) != VK_SUCCESS) return 1;
  const mock::Code got = mock::shaders_in(device, mock::handle_of(module)).at(0).code;
  std::ofstream(argv[2], std::ios::binary)
      .write(reinterpret_cast<const char*>(got.data()), std::ssize(got) * sizeof got[0]);
  vkDestroyShaderModule(device, module, nullptr);
  if (flags.contains("--no-clean-up")) std::exit(0);
}
