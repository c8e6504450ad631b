#include "launch/own_layer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "launch/loader_folders.hpp"
#include "launch/loader_settings.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

constexpr const char* kImplicitFolder = "vulkan/implicit_layer.d";
constexpr const char* kManifest32 = "VkLayer_shadermend_patch_32.json";
constexpr const char* kManifest =
    sizeof(void*) == 4 ? kManifest32 : "VkLayer_shadermend_patch.json";

// The loader passes over a manifest whose library is missing, and the application runs unpatched.
Path require_library(const Path& manifest) {
  if (!fs::exists(manifest))
    throw FileError(manifest, "the layer is not installed beside the program");
  const auto json = nlohmann::json::parse(read_file(manifest, 1 << 20), nullptr, false);
  const nlohmann::json::json_pointer key("/layer/library_path");
  if (!json.contains(key) || !json[key].is_string())
    throw FileError(manifest, "not a layer's manifest");
  const Path library = manifest.parent_path() / json[key].get<std::string>();
  if (!fs::exists(library))
    throw FileError(library.lexically_normal(), "the layer's library is missing");
  return library.lexically_normal();
}

Path share_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share";
}

std::string with_first(const std::string& item, const std::string& list,
                       const char* separator = ":") {
  const std::vector<std::string_view> items = split(list, separator);
  if (std::find(items.begin(), items.end(), item) != items.end()) return list;
  return item + (list.empty() ? "" : separator + list);
}

bool lists_a_copy(const std::string& manifests_and_folders) {
  return std::ranges::any_of(split(manifests_and_folders, ":"), [](const Path& path) {
    std::error_code ignored;
    return path.filename() == kManifest || fs::exists(path / kManifest, ignored);
  });
}

// The loader chains layers in the order in which it finds them. So the layer is found where an
// installed one is: after the user's own layers, and before the system's overlays.
Variables search_variables(const Path& share) {
  const auto is_own = [&](const Path& folder) {
    std::error_code ignored;
    return fs::equivalent(folder, share, ignored);
  };
  std::string data = system_data_folders();
  if (std::ranges::none_of(loader_folders(), is_own)) data = with_first(share, data);
  std::vector<Path> copies = loader_folders(data);
  std::erase_if(copies, [&](const Path& folder) {
    std::error_code ignored;
    return !is_own(folder) && !fs::exists(folder / kImplicitFolder / kManifest, ignored);
  });

  Variables variables;
  // Of several copies, older loaders take the last. They skip a folder that is spelt as before.
  if (!is_own(copies.back())) data += ":" + (share / ".").string();
  variables["XDG_DATA_DIRS"] = data;
  // Newer ones take the first, and search nowhere else if VK_IMPLICIT_LAYER_PATH is set.
  const bool overridden = !variable("VK_IMPLICIT_LAYER_PATH").empty();
  const char* const search = overridden ? "VK_IMPLICIT_LAYER_PATH" : "VK_ADD_IMPLICIT_LAYER_PATH";
  if (overridden || !is_own(copies.front()) || lists_a_copy(variable(search))) {
    // By file, since the folder may hold other layers, which must stay where they are.
    variables[search] = with_first(share / kImplicitFolder / kManifest, variable(search));
    if (!layer_32_library().empty()) {
      variables[search] = with_first(share / kImplicitFolder / kManifest32, variables[search]);
    }
  }
  return variables;
}

}  // namespace

Variables layer_variables() {
  const Path share = share_folder();
  require_library(share / kImplicitFolder / kManifest);
  if (share.native().find(':') != std::string::npos) {
    throw FileError(share, "the Vulkan loader cannot search a path with ':' in it");
  }
  Variables variables = search_variables(share);
  variables["SHADERMEND"] = "1";
  // The loader skips the layer if this is set at all, even to 0.
  if (!layer_is_disabled()) variables["SHADERMEND_DISABLE"] = "";
  // Only where it is needed, since older loaders then put the layer below all others. A settings
  // file may name the layer's explicit manifest, which SHADERMEND=1 does not enable.
  if (!variable("VK_LOADER_LAYERS_DISABLE").empty() || !read_loader_settings().empty()) {
    for (const char* filter : {"VK_LOADER_LAYERS_ENABLE", "VK_LOADER_LAYERS_ALLOW"}) {
      variables[filter] = with_first(kOwnLayerName, variable(filter), ",");
    }
  }
  return variables;
}

Path layer_32_library() try {
  return require_library(share_folder() / kImplicitFolder / kManifest32);
} catch (const FileError&) {
  return {};
}

}  // namespace shadermend
