#include "launch/own_layer.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "os/console.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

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

bool is_32_bit(const std::string& program) {
  const std::string folders = program.find('/') == std::string::npos ? variable("PATH") : ".";
  for (const std::string_view folder : split(folders, ":")) {
    const Path path = Path(folder) / program;
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) || ::access(path.c_str(), X_OK) != 0) continue;
    std::string start(EI_CLASS + 1, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), EI_CLASS + 1);
    return start.starts_with(ELFMAG) && start[EI_CLASS] == ELFCLASS32;
  }
  return false;
}

bool lists(const std::string& list, const Path& folder) {
  const std::vector<std::string_view> folders = split(list, ":");
  return std::find(folders.begin(), folders.end(), folder.native()) != folders.end();
}

std::string with_first(const Path& folder, const std::string& list) {
  return lists(list, folder) ? list : folder.string() + (list.empty() ? "" : ":" + list);
}

}  // namespace

Variables layer_variables() {
  const Path share = share_folder();
  const Path manifests = share / "vulkan/implicit_layer.d";
  require_library(manifests / (sizeof(void*) == 4 ? "VkLayer_shadermend_patch_32.json"
                                                  : "VkLayer_shadermend_patch.json"));
  if (share.native().find(':') != std::string::npos) {
    throw FileError(share, "the Vulkan loader cannot search a path with ':' in it");
  }
  // Older loaders know only the XDG folders, and take the last copy of a layer that they find.
  std::string data = variable("XDG_DATA_DIRS");
  if (data.empty()) data = "/usr/local/share:/usr/share";
  if (!lists(data, share)) data += ":" + share.string();
  // The first of these, when it is set, makes the loader ignore the second.
  const char* const search = variable("VK_IMPLICIT_LAYER_PATH").empty()
                                 ? "VK_ADD_IMPLICIT_LAYER_PATH"
                                 : "VK_IMPLICIT_LAYER_PATH";
  Variables variables{{"SHADERMEND", "1"},
                      {"XDG_DATA_DIRS", data},
                      {search, with_first(manifests, variable(search))}};
  // The loader skips the layer if this is set at all, even to 0.
  if (!layer_is_disabled()) variables["SHADERMEND_DISABLE"] = "";
  return variables;
}

Path layer_32_library() try {
  return require_library(share_folder() /
                         "vulkan/implicit_layer.d/VkLayer_shadermend_patch_32.json");
} catch (const FileError&) {
  return {};
}

void warn_if_out_of_reach(const std::string& program) {
  if (!is_32_bit(program) || !layer_32_library().empty()) return;
  print_warning(program +
                " is a 32-bit program, and this copy of shadermend has no 32-bit layer; install "
                "a package, or use `scripts/install --32-bit`");
}

}  // namespace shadermend
