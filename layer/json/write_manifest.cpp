// Completes the manifest's template with the layer's settings and the registry's patches.
#include <vulkan/vulkan_core.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "engine/setting_keys.hpp"
#include "pass/registry.hpp"

namespace shadermend::layer {
namespace {

using Json = nlohmann::ordered_json;

Json config(std::string_view key, std::string_view description) {
  return {{"key", key}, {"label", key}, {"description", description}};
}

void add_patches(Json& flags, std::span<const Patch* const> patches) {
  for (const Patch* patch : patches) flags.push_back(config(patch->name, patch->summary));
}

Json describe(const SettingKey& key) {
  Json setting{{"key", key.name},    {"env", key.variable},
               {"label", key.label}, {"description", key.description},
               {"type", key.type},   {"default", ""}};
  if (key.name == "patches") {
    setting["default"] = Json::array();
    setting["flags"].push_back(config("neutral", "Every patch that keeps a correct program so."));
    add_patches(setting["flags"], all_patches());
  } else if (key.name == "defects") {
    setting["default"] = Json::array();
    add_patches(setting["flags"], all_defects());
  } else if (key.name == "log") {
    setting["default"] = "warn";
    setting["flags"] = {config("off", "Nothing."), config("warn", "Bad input and failures."),
                        config("info", "Also each changed shader, and a summary."),
                        config("debug", "Everything.")};
  } else if (key.type == "BOOL") {
    setting["default"] = false;
  }
  return setting;
}

void write_manifest(const char* from, std::string_view kind, const char* to) {
  Json manifest = Json::parse(std::ifstream(from));
  Json& layer = manifest["layer"];
  if (kind == "explicit") {
    layer.erase("enable_environment");
    layer.erase("disable_environment");
    // Not in the implicit one: a loader older than the extension would offer it to every
    // application, and then refuse the instance of any that enables it.
    layer["instance_extensions"].push_back(
        {{"name", VK_EXT_LAYER_SETTINGS_EXTENSION_NAME},
         {"spec_version", std::to_string(VK_EXT_LAYER_SETTINGS_SPEC_VERSION)}});
  }
  for (const SettingKey& key : kSettingKeys) layer["features"]["settings"].push_back(describe(key));

  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(to);
  file << manifest.dump(2) << '\n' << std::flush;
}

}  // namespace
}  // namespace shadermend::layer

int main(int count, char** arguments) try {
  if (count != 4) {
    std::cerr << "usage: write_manifest TEMPLATE implicit|explicit OUTPUT\n";
    return 2;
  }
  shadermend::layer::write_manifest(arguments[1], arguments[2], arguments[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "cannot write the manifest: " << error.what() << '\n';
  return 1;
}
