#include "launch/layer_off.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "launch/loader_settings.hpp"
#include "launch/own_layer.hpp"
#include "os/console.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// The real path of the file that a shell would run; empty if there is none.
Path find_program(const std::string& name) {
  const std::string folders = name.find('/') == std::string::npos ? variable("PATH") : ".";
  for (const std::string_view folder : split(folders, ":")) {
    const Path path = Path(folder) / name;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) {
      return fs::canonical(path, ignored);
    }
  }
  return {};
}

bool is_32_bit(const Path& program) {
  std::string start(EI_CLASS + 1, '\0');
  std::ifstream(program, std::ios::binary).read(start.data(), EI_CLASS + 1);
  return start.starts_with(ELFMAG) && start[EI_CLASS] == ELFCLASS32;
}

std::vector<LoaderSettings> settings_in_force(const LoaderView& view) {
  std::vector<LoaderSettings> all = read_loader_settings();
  std::erase_if(all, [&](const LoaderSettings& settings) {
    return !settings.is_override_layer && !view.reads_settings_file;
  });
  return all;
}

std::string title_of(const LoaderSettings& settings) {
  return "the Vulkan loader's settings file " + settings.file.string();
}

bool loads_with(const Variables& variables) { return !ask_loader(variables).library.empty(); }

}  // namespace

std::vector<std::string> why_layer_is_off(const LoaderView& launched, const Path& program) {
  if (layer_is_disabled()) return {"SHADERMEND_DISABLE is set, so the layer stays off"};
  for (const LoaderSettings& settings : settings_in_force(launched)) {
    const LoaderSettings::Entry* const entry = settings.entry_for(program);
    if (entry == nullptr) continue;
    // The loader was asked on behalf of this program, so it has judged only the general entry.
    const bool is_own = !entry->program.empty();
    if (entry->allows_layer && is_own) return {};
    if (entry->allows_layer || (launched.finds_layer && !is_own)) continue;
    return {title_of(settings) + " leaves the layer out, so it stays off; allow " + kOwnLayerName +
            " in Vulkan Configurator, or delete the file"};
  }
  if (!launched.has_loader || launched.finds_layer) return {};
  return {
      "the Vulkan loader does not list the layer, so it stays off; VK_LOADER_DEBUG=layer makes it "
      "say why"};
}

std::vector<std::string> why_layer_needs_run(const LoaderView& plain, const LoaderView& launched) {
  std::vector<std::string> causes;
  const std::string value = variable("SHADERMEND");
  if (!value.empty() && value != "0" && value != "1") {
    causes.push_back("SHADERMEND is '" + value +
                     "', so the layer stays off; the loader takes only 1");
  }
  if (!layer_is_disabled() && std::getenv("SHADERMEND_DISABLE") != nullptr) {
    causes.emplace_back(
        "unset SHADERMEND_DISABLE, or the layer stays off: the loader ignores its value");
  }
  if (!plain.library.empty() || launched.library.empty()) return causes;

  if (const std::string filter = variable("VK_LOADER_LAYERS_DISABLE"); !filter.empty()) {
    Variables filtered = layer_variables();
    filtered.erase("VK_LOADER_LAYERS_ENABLE");
    filtered.erase("VK_LOADER_LAYERS_ALLOW");
    if (!loads_with(filtered)) {
      causes.push_back("VK_LOADER_LAYERS_DISABLE is '" + filter + "', so the layer stays off");
    }
  }
  if (!variable("VK_IMPLICIT_LAYER_PATH").empty() &&
      loads_with({{"SHADERMEND", "1"}, {"VK_IMPLICIT_LAYER_PATH", ""}})) {
    causes.emplace_back("VK_IMPLICIT_LAYER_PATH lacks the layer's folder, so the layer stays off");
  }
  return causes;
}

std::vector<std::string> describe_loader_settings(const LoaderView& view) {
  std::vector<std::string> lines;
  for (const LoaderSettings& settings : settings_in_force(view)) {
    std::vector<std::string> programs;
    for (const LoaderSettings::Entry& entry : settings.entries) {
      if (!entry.allows_layer && !entry.program.empty()) programs.push_back(entry.program);
    }
    lines.push_back(title_of(settings) + " decides which layers load" +
                    (programs.empty() ? "" : "; the layer stays off in " + joined(programs)));
  }
  return lines;
}

void warn_if_layer_stays_off(const std::vector<std::string>& command, const Variables& variables) {
  const Path program = find_program(command[0]);
  for (const std::string& cause :
       why_layer_is_off(ask_loader(variables, LoaderQuestion::Layers), program)) {
    print_warning(cause);
  }
  if (is_32_bit(program) && layer_32_library().empty()) {
    print_warning(command[0] +
                  " is a 32-bit program, and this copy of shadermend has no 32-bit layer; install "
                  "a package, or use `scripts/install --32-bit`");
  }
  if (Path(command[0]).filename() == "flatpak" &&
      std::find(command.begin(), command.end(), "run") != command.end()) {
    print_warning(
        "a Flatpak application does not see this copy of the layer; unpack the tarball under "
        "~/.var/app/ID, and use its `shadermend run` inside the application");
  }
}

}  // namespace shadermend
