#include "patches/patch_list.hpp"

#include <algorithm>

#include "patches/option_value.hpp"
#include "patches/registry.hpp"
#include "patches/spelling.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kNeutral = "neutral";

// The list is well written, and a file that it names is at fault.
class BadFile : public BadChoice {
 public:
  using BadChoice::BadChoice;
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
    throw BadChoice("'" + std::string(name) +
                    (wants_defect ? "' is a patch, not a simulated defect"
                                  : "' is a simulated defect, not a patch: give it to --defects or "
                                    "SHADERMEND_DEFECTS"));
  }
  std::vector<std::string_view> names;
  for (const Patch* patch : wants_defect ? all_defects() : all_patches()) {
    names.push_back(patch->name);
  }
  if (!wants_defect) names.push_back(kNeutral);
  throw BadChoice(unknown_word(wants_defect ? "defect" : "patch", name, names));
}

const Option& named_option(const Patch& patch, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& option : patch.options) {
    if (same_ignoring_case(option.name, name)) return option;
    names.push_back(option.name);
  }
  throw BadChoice(unknown_word("option", name, names) + (names.empty() ? "; it has none" : ""));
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

void check(const Choice& choice) {
  const Patch& patch = choice.patch();
  for (const Option& option : patch.options) {
    if (!option.required || choice.has(option.name)) continue;
    throw BadChoice("it needs option '" + std::string(option.name) +
                    "': " + accepted_values(option));
  }
  if (!patch.check) return;
  try {
    patch.check(choice);
  } catch (const std::runtime_error& error) {
    for (const Option& option : patch.options) {
      if (option.type != OptionType::Module) continue;
      throw BadFile(choice.text(option.name) + ": " + error.what());
    }
    throw BadChoice(error.what());
  }
}

Choice choose(const Patch& patch, const Item& item, const ModuleLoader& load) {
  Choice choice(patch);
  std::vector<const Option*> given;
  for (const std::string_view setting : std::span(item).subspan(1)) {
    const std::size_t equals = setting.find('=');
    const Option& option = named_option(patch, trimmed(setting.substr(0, equals)));
    if (std::ranges::find(given, &option) != given.end()) {
      throw BadChoice("option '" + std::string(option.name) + "' is given twice");
    }
    given.push_back(&option);
    OptionValue value = parse_option(
        option, equals == std::string_view::npos ? "" : trimmed(setting.substr(equals + 1)));
    if (option.type == OptionType::Module) value.module = load_module(value.text, load);
    choice.set(option, std::move(value));
  }
  check(choice);
  return choice;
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
        if (item.size() > 1) throw BadChoice("'neutral' has no options: name the patch beside it");
        wants_neutral = true;
        continue;
      }
      const Patch& patch = named_patch(name, kind);
      subject = std::string(patch.name) + ": ";
      list.selection.add(choose(patch, item, load));
    } catch (const BadFile& error) {
      list.errors.push_back(subject + error.what());
    } catch (const BadChoice& error) {
      list.errors.push_back(subject + error.what());
      list.only_file_errors = false;
    }
  }
  for (const Patch* patch : all_patches()) {
    if (wants_neutral && patch->neutral && !list.selection.has(*patch)) {
      list.selection.add(Choice(*patch));
    }
  }
  return list;
}

}  // namespace shadermend
