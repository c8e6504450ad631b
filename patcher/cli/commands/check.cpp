#include <set>

#include "cli/command.hpp"
#include "engine/rule_files.hpp"
#include "engine/settings_file.hpp"
#include "engine/unknown_extensions.hpp"
#include "engine/validation.hpp"
#include "launch/layer_off.hpp"
#include "launch/loader_view.hpp"
#include "launch/own_layer.hpp"
#include "os/console.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

// The layer reads a replacement only when its shader comes; a check should not wait for that.
void check_replacements(LoadedRules& loaded) {
  std::set<std::string> checked;
  for (const Rule& rule : loaded.rules) {
    if (rule.replacement.empty() || !checked.insert(rule.replacement).second) continue;
    try {
      read_valid_module(rule.replacement);
    } catch (const FileError& error) {
      loaded.errors.push_back(rule.title() + " has a bad replacement: " + error.what());
      for (LoadedRules::File& file : loaded.files) file.errors += file.path == rule.file ? 1 : 0;
    }
  }
}

// The layer also knows those of its device, so it warns only once there is one.
void check_extensions(LoadedRules& loaded) {
  std::vector<const Rule*> rules;
  rules.reserve(loaded.rules.size());
  for (const Rule& rule : loaded.rules) rules.push_back(&rule);
  for (const std::string& warning : unknown_extensions(rules)) loaded.warnings.push_back(warning);
}

bool show_rules(LoadedRules loaded, const std::string& indent) {
  check_replacements(loaded);
  check_extensions(loaded);
  for (const std::string& warning : loaded.warnings) print_warning(warning);
  for (const std::string& error : loaded.errors) print_error(error);
  for (const std::string& text : loaded.passed_over)
    print(indent + "passed over " + printable(text) + "\n");
  for (const LoadedRules::File& file : loaded.files) {
    print(indent + printable(file.path.string()) + ": " +
          (file.errors == 0
               ? "valid, " + counted(file.rules, "rule")
               : counted(file.errors, "error") + ", " + counted(file.rules, "rule") + " left") +
          "\n");
  }
  return loaded.errors.empty();
}

std::string finding(const LoaderView& view) {
  if (!view.library.empty()) return "found; the loader loads " + view.library;
  const std::string trouble = view.trouble.empty() ? "" : " (" + view.trouble + ")";
  return (view.finds_layer ? "found, but not loaded" : "not found") + trouble;
}

void show_remark(const std::string& label, const std::string& text) {
  print("  " + label + ": " + printable(text) + "\n");
}

bool show_layer() {
  const LoaderView plain = ask_loader({{"SHADERMEND", "1"}});
  LoaderView launched;
  try {
    launched = ask_loader(layer_variables());
  } catch (const FileError& error) {
    launched.trouble = error.what();
  }
  print("Layer VK_LAYER_SHADERMEND_patch\n  with SHADERMEND=1:     " + printable(finding(plain)) +
        "\n  with `shadermend run`: " + printable(finding(launched)) + "\n");
  const std::string for_32 = printable(layer_32_library().string());
  print("  for 32-bit programs:   " + (for_32.empty() ? "not installed" : for_32) + "\n");
  const std::vector<std::string> always = why_layer_is_off(launched);
  const std::vector<std::string> without_run = why_layer_needs_run(plain, launched);
  for (const std::string& line : describe_loader_settings(launched)) show_remark("note", line);
  for (const std::string& cause : always) show_remark("problem", cause);
  for (const std::string& cause : without_run) show_remark("without `shadermend run`", cause);
  if (!plain.finds_layer && launched.finds_layer && without_run.empty()) {
    print("  For SHADERMEND=1 alone, install it under ~/.local, /usr/local or /usr.\n");
  }
  for (const std::string& device : plain.devices)
    print("\nDevice, as rules name it\n  " + device + "\n");
  const bool is_asked_for = !variable("SHADERMEND").empty() && variable("SHADERMEND") != "0";
  return always.empty() && (!is_asked_for || without_run.empty()) &&
         !(plain.library.empty() && launched.library.empty());
}

void show_settings_file() {
  const SettingsFile file = read_settings_file();
  if (!file.path.empty()) print("\nSettings file in force\n  " + printable(file.path) + "\n");
  for (const std::string& warning : file.values.warnings) print_warning(warning);
}

bool show_rules_in_force() {
  const std::string named = variable("SHADERMEND_RULES");
  LoadedRules loaded = named.empty() ? load_default_rules() : load_rules(rule_places(named));
  print(std::string("\nRule files in force, from ") +
        (named.empty() ? "the default folders\n" : "SHADERMEND_RULES\n"));
  if (loaded.files.empty()) print("  none\n");
  const bool valid = show_rules(std::move(loaded), "  ");
  if (!named.empty()) return valid;
  print("\nDefault folders, in the order that they apply\n");
  for (const Path& folder : default_rule_folders()) print("  " + printable(folder.string()) + "\n");
  return valid;
}

bool show_list_errors(const std::string& name, ListOf kind) {
  const PatchList list = parse_patch_list(variable(name), kind, module_loader());
  for (const std::string& error : list.errors) print_error(name + ": " + error);
  return list.errors.empty();
}

class Check final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Check rule files, or the layer's installation",
            .details =
                "Without RULES it asks the Vulkan loader whether it finds the layer and which "
                "copy, and checks the rule files that are in force.",
            .examples = {"shadermend check fix.toml", "shadermend check"},
            .arguments = {{"RULES", &rules_, "", "Rule files, or folders of them"}}};
  }

  int run() override {
    return (rules_.empty() ? check_setup() : check_rules()) ? kExitSuccess : kExitFailure;
  }

 private:
  static bool check_setup() {
    const bool layer = show_layer();
    show_settings_file();
    const bool rules = show_rules_in_force();
    const bool patches = show_list_errors("SHADERMEND_PATCHES", ListOf::Patches);
    const bool defects = show_list_errors("SHADERMEND_DEFECTS", ListOf::Defects);
    return layer && rules && patches && defects;
  }

  bool check_rules() const {
    std::vector<Path> places;
    for (const std::string& list : rules_) {
      for (const Path& place : rule_places(list)) places.push_back(place);
    }
    LoadedRules loaded = load_rules(places);
    if (loaded.files.empty() && loaded.errors.empty()) {
      for (const std::string& text : loaded.passed_over) print_warning("passed over " + text);
      throw FileError(joined(rules_), "no .toml file there");
    }
    return show_rules(std::move(loaded), "");
  }

  std::vector<std::string> rules_;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<Check>(); }

}  // namespace shadermend
