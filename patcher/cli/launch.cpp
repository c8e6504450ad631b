#include "cli/launch.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "cli/settings_arguments.hpp"
#include "engine/rule_files.hpp"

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

// The list again, with the files that its options name made absolute.
std::string anchored_patches(const std::string& list) {
  bool names_files = false;
  std::vector<std::string> spellings;
  for (Choice choice : checked_list(list, ListOf::Patches)) {
    for (const Option& option : choice.patch().options) {
      if (option.type != OptionType::Module || !choice.has(option.name)) continue;
      const Words module = choice.module(option.name);
      choice.set(option, {true, fs::absolute(choice.text(option.name)).string(), 0,
                          std::make_shared<const std::vector<Word>>(module.begin(), module.end())});
      names_files = true;
    }
    spellings.push_back(choice.spelling());
  }
  return names_files ? joined(spellings, ",") : list;
}

}  // namespace

std::string variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

bool layer_is_disabled() {
  const std::string value = variable("SHADERMEND_DISABLE");
  return !value.empty() && value != "0";
}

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

Variables settings_variables(const Settings& settings) {
  const auto anchored = [](const Path& path) {
    return path.empty() ? "" : fs::absolute(path).string();
  };
  std::vector<std::string> rules;
  for (const Path& place : rule_places(settings.rules)) rules.push_back(anchored(place));
  Variables variables{{"SHADERMEND_PATCHES", anchored_patches(settings.patches)},
                      {"SHADERMEND_DEFECTS", settings.defects},
                      {"SHADERMEND_RULES", joined(rules, ":")},
                      {"SHADERMEND_DUMP", anchored(settings.dump)},
                      {"SHADERMEND_REPLACE", anchored(settings.replace)},
                      {"SHADERMEND_VALIDATE", settings.validate ? "1" : ""}};
  std::erase_if(variables, [](const auto& entry) { return entry.second.empty(); });
  return variables;
}

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    if (value.empty()) {
      ::unsetenv(name.c_str());
    } else {
      ::setenv(name.c_str(), value.c_str(), 1);
    }
  }
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

int become(const std::vector<std::string>& command, const Variables& variables) {
  set_variables(variables);
  std::vector<std::string> words = command;
  const std::vector<char*> pointers = pointers_to(words);
  ::execvp(pointers[0], pointers.data());
  const int status = errno == ENOENT ? 127 : 126;
  const std::string cause = last_error_text();
  print_error("cannot run " + command[0] + ": " + cause);
  return status;
}

}  // namespace shadermend
