#include "cli/manual/interface.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "pass/registry.hpp"

namespace shadermend::manual {
namespace {

using Kind = Values::Kind;
using Texts = std::vector<std::string>;

template <class Views>
Texts texts_of(const Views& views, Texts first = {}) {
  first.insert(first.end(), views.begin(), views.end());
  return first;
}

Texts names_of(std::span<const Patch* const> patches, Texts first = {}) {
  for (const Patch* patch : patches) first.emplace_back(patch->name);
  return first;
}

// The words of a help text that is only a list, such as "off, warn (the default) or info".
Texts alternatives_in(const std::string& help) {
  std::string bare;
  bool is_aside = false;
  for (const char letter : help) {
    if (letter == '(' || letter == ')') {
      is_aside = letter == '(';
    } else if (!is_aside) {
      bare += letter;
    }
  }
  Texts words = texts_of(split(bare, ", "));
  const auto commas = static_cast<std::size_t>(std::ranges::count(bare, ','));
  if (words.size() != commas + 3 || words[commas + 1] != "or") return {};
  std::erase(words, "or");
  return words;
}

Values values_for(const Parameter& parameter) {
  const std::string& name = parameter.names.back();
  const std::string& value = name[0] == '-' ? parameter.value_name : name;
  if (value.empty()) return {};
  if (name == "--patches") return {Kind::WordList, names_of(all_patches(), {"neutral"})};
  if (name == "--defects") return {Kind::WordList, names_of(all_defects())};
  if (name == "--assume") return {Kind::WordList, texts_of(kFeatureNames, {"all"})};
  if (name == "NAME") {
    return {Kind::Word, names_of(all_defects(), names_of(all_patches(), {"neutral"}))};
  }
  if (value == "STAGE") {
    Texts stages = texts_of(kStageNames);
    std::erase(stages, name_of(Stage::Other));
    return {Kind::Word, stages};
  }
  if (Texts words = alternatives_in(parameter.help); !words.empty()) {
    return {Kind::Word, std::move(words)};
  }
  if (value == "FOLDER" || value == "DUMP") return {Kind::Folder};
  const bool is_file = name[0] != '-' || value == "FILE" || value == "PATH" || value == "OUT";
  return {is_file ? Kind::File : Kind::Text};
}

Page page_of(const std::string& name, const std::unique_ptr<Command>& command) {
  const Syntax syntax = command->syntax();
  Page page{name, syntax.summary, syntax.details, syntax.examples};
  page.takes_command = syntax.command != nullptr;
  for (const Argument& argument : syntax.arguments) {
    Parameter parameter{texts_of(split(argument.names, ",")), argument.value_name, argument.help,
                        argument.required, std::holds_alternative<Texts*>(argument.value)};
    parameter.values = values_for(parameter);
    (argument.names[0] == '-' ? page.options : page.positionals).push_back(std::move(parameter));
  }
  page.options.push_back({{"-h", "--help"}, "", "Show this command's help"});
  return page;
}

}  // namespace

std::vector<Page> pages() {
  return {
#define COMMAND(name) page_of(#name, name##_command()),
#include "cli/commands.inc"
#undef COMMAND
  };
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace shadermend::manual
