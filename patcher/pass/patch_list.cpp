#include "pass/patch_list.hpp"

#include <algorithm>

#include "base/spelling.hpp"
#include "pass/option_value.hpp"
#include "pass/registry.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kNeutral = "neutral";

// The list is well written, and a file that it names is at fault.
class BadFile : public BadPatchConfig {
 public:
  using BadPatchConfig::BadPatchConfig;
};

// A name, then its options.
using Item = std::vector<std::string>;

std::vector<Item> split(std::string_view text) {
  std::vector<Item> items{Item(1)};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ',') {
      items.emplace_back(1);
    } else if (text[at] == ':') {
      items.back().emplace_back();
    } else {
      if (text[at] == '\\' && text.find_first_of(",:\\", at + 1) == at + 1) ++at;
      items.back().back() += text[at];
    }
  }
  return items;
}

const Patch& named_patch(std::string_view name, ListOf kind) {
  const bool wants_defect = kind == ListOf::Defects;
  if (const Patch* patch = find_patch(lower_case(name))) {
    if ((patch->group == Group::Defects) == wants_defect) return *patch;
    throw BadPatchConfig("'" + std::string(name) +
                         (wants_defect
                              ? "' is a patch, not a simulated defect"
                              : "' is a simulated defect, not a patch: give it to --defects or "
                                "SHADERMEND_DEFECTS"));
  }
  std::vector<std::string_view> names;
  for (const Patch* patch : wants_defect ? all_defects() : all_patches()) {
    names.push_back(patch->name);
  }
  if (!wants_defect) names.push_back(kNeutral);
  throw BadPatchConfig(unknown_word(wants_defect ? "defect" : "patch", name, names));
}

const Option& named_option(const Patch& patch, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& option : patch.options) {
    if (same_ignoring_case(option.name, name)) return option;
    names.push_back(option.name);
  }
  throw BadPatchConfig(unknown_word("option", name, names) +
                       (names.empty() ? "; it has none" : ""));
}

std::shared_ptr<const std::vector<Word>> load_module(const std::string& path,
                                                     const ModuleLoader& load) {
  if (!load) throw BadFile("no file can be read here");
  try {
    return std::make_shared<const std::vector<Word>>(load(path));
  } catch (const std::runtime_error& error) {
    throw BadFile(error.what());
  }
}

void check(const PatchConfig& config) {
  const Patch& patch = config.patch();
  for (const Option& option : patch.options) {
    if (!option.required || config.has(option.name)) continue;
    throw BadPatchConfig("it needs option '" + std::string(option.name) +
                         "': " + accepted_values(option));
  }
  if (!patch.check) return;
  try {
    patch.check(config);
  } catch (const std::runtime_error& error) {
    for (const Option& option : patch.options) {
      if (option.type != OptionType::Module) continue;
      throw BadFile(config.text(option.name) + ": " + error.what());
    }
    throw BadPatchConfig(error.what());
  }
}

PatchConfig choose(const Patch& patch, const Item& item, const ModuleLoader& load) {
  PatchConfig config(patch);
  std::vector<const Option*> given;
  for (const std::string_view setting : std::span(item).subspan(1)) {
    const std::size_t equals = setting.find('=');
    const Option& option = named_option(patch, trimmed(setting.substr(0, equals)));
    if (std::ranges::find(given, &option) != given.end()) {
      throw BadPatchConfig("option '" + std::string(option.name) + "' is given twice");
    }
    given.push_back(&option);
    OptionValue value = parse_option(
        option, equals == std::string_view::npos ? "" : trimmed(setting.substr(equals + 1)));
    if (option.type == OptionType::Module) value.module = load_module(value.text, load);
    config.set(option, std::move(value));
  }
  check(config);
  return config;
}

}  // namespace

PatchList parse_patch_list(std::string_view text, ListOf kind, const ModuleLoader& load) {
  PatchList list;
  if (text.size() > kMaxPatchListBytes) {
    list.errors.push_back("the list is longer than the limit of " +
                          std::to_string(kMaxPatchListBytes >> 10) + " KiB");
    list.only_file_errors = false;
    return list;
  }
  bool wants_neutral = false;
  for (const Item& item : split(text)) {
    const std::string_view name = trimmed(item[0]);
    if (name.empty() && item.size() == 1) continue;
    std::string subject;
    try {
      if (kind == ListOf::Patches && same_ignoring_case(name, kNeutral)) {
        if (item.size() > 1)
          throw BadPatchConfig("'neutral' has no options: name the patch beside it");
        wants_neutral = true;
        continue;
      }
      const Patch& patch = named_patch(name, kind);
      subject = std::string(patch.name) + ": ";
      list.patch_set.add(choose(patch, item, load));
    } catch (const BadFile& error) {
      list.errors.push_back(subject + error.what());
    } catch (const BadPatchConfig& error) {
      list.errors.push_back(subject + error.what());
      list.only_file_errors = false;
    }
  }
  for (const Patch* patch : all_patches()) {
    if (wants_neutral && patch->neutral && !list.patch_set.has(*patch)) {
      list.patch_set.add(PatchConfig(*patch));
    }
  }
  return list;
}

}  // namespace shadermend
