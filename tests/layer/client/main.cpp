// An application for tests that need a whole process: mock_client IN OUT [FLAG...]. It creates the
// module IN, and writes what the mock driver got to OUT.
#include <csignal>
#include <cstdlib>
#include <set>

#include "layer/support/mock_test.hpp"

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
  test::write_file(argv[2], bytes_of(Module(device, test::read_words(argv[1])).received()));
  if (flags.contains("--no-clean-up")) std::exit(0);
}
