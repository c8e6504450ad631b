#include "support/with_layer.hpp"

#include "support/device.hpp"
#include "support/paths.hpp"

namespace shadermend::test {

Environment layer_environment(Environment settings) {
  const std::string share = build_folder() + "/share";
  settings.emplace("SHADERMEND", "1");
  settings.emplace("XDG_DATA_DIRS", share + ":/usr/local/share:/usr/share");
  settings.emplace("VK_ADD_IMPLICIT_LAYER_PATH", share + "/vulkan/implicit_layer.d");
  return settings;
}

WithLayer::WithLayer(Environment settings)
    : environment_(layer_environment(with_log(std::move(settings)))) {
  close_device();
}

WithLayer::~WithLayer() { close_device(); }

Environment WithLayer::with_log(Environment settings) const {
  settings.emplace("SHADERMEND_LOG", "info");
  settings["SHADERMEND_LOG_FILE"] = folder_.write("log", "");
  return settings;
}

std::string WithLayer::log() const { return read_file(folder_ / "log"); }

std::string WithLayer::final_log() const {
  close_device();
  return log();
}

}  // namespace shadermend::test
