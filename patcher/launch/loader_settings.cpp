#include "launch/loader_settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "launch/launch.hpp"
#include "launch/loader_folders.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

using nlohmann::json;

void add_entries(LoaderSettings& settings, const json& object, bool allows_layer) {
  const json programs = object.value("app_keys", json::array());
  if (programs.empty()) settings.entries.push_back({"", allows_layer});
  for (const json& program : programs) settings.entries.push_back({program, allows_layer});
}

// A list of layers shuts out every other, unless it has a place for those that it does not name.
bool allows_layer(const json& layers) {
  bool allowed = false;
  for (const json& layer : layers) {
    const std::string control = layer.value("control", "");
    if (layer.value("name", "") == kOwnLayerName) return control != "off";
    allowed |= control == "unordered_layer_location";
  }
  return allowed;
}

void read_settings(const json& root, LoaderSettings& settings) {
  const json objects = root.contains("settings_array") ? root.at("settings_array")
                                                       : json::array({root.at("settings")});
  for (const json& object : objects) {
    add_entries(settings, object, !object.contains("layers") || allows_layer(object.at("layers")));
  }
}

void read_override_layer(const json& root, LoaderSettings& settings) {
  settings.is_override_layer = true;
  const json layers = root.contains("layers") ? root.at("layers") : json::array({root.at("layer")});
  for (const json& layer : layers) {
    const json excluded = layer.value("blacklisted_layers", json::array());
    add_entries(settings, layer,
                std::find(excluded.begin(), excluded.end(), kOwnLayerName) == excluded.end());
  }
}

void add_file(std::vector<LoaderSettings>& all, const Path& file,
              void (*read)(const json&, LoaderSettings&)) try {
  std::error_code ignored;
  const auto is_same = [&](const LoaderSettings& other) {
    return equivalent(other.file, file, ignored);
  };
  if (!is_regular_file(file, ignored) || std::any_of(all.begin(), all.end(), is_same)) return;
  LoaderSettings settings{.file = file};
  read(json::parse(read_file(file, std::size_t{1} << 24)), settings);
  all.push_back(std::move(settings));
} catch (const FileError&) {
  return;
} catch (const json::exception&) {
  return;
}

}  // namespace

const LoaderSettings::Entry* LoaderSettings::entry_for(const Path& program) const {
  for (const std::string& name : {program.string(), std::string()}) {
    for (const Entry& entry : entries) {
      if (entry.program == name) return &entry;
    }
  }
  return nullptr;
}

std::vector<LoaderSettings> read_loader_settings() {
  std::vector<Path> folders = loader_folders();
  // Some loaders look there whatever XDG_DATA_HOME says.
  folders.emplace_back(variable("HOME") + "/.local/share");
  std::vector<LoaderSettings> all;
  for (const Path& folder : folders) {
    add_file(all, folder / "vulkan/loader_settings.d/vk_loader_settings.json", read_settings);
    add_file(all, folder / "vulkan/implicit_layer.d/VkLayer_override.json", read_override_layer);
  }
  return all;
}

}  // namespace shadermend
