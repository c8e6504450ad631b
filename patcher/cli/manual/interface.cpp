#include "cli/manual/interface.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"

namespace shadermend::manual {
namespace {

using Kind = Values::Kind;
using Texts = std::vector<std::string>;

Values values_of(const Argument& argument) {
  const ValueSyntax& takes = argument.takes;
  if (!takes.words.empty()) return {takes.is_list ? Kind::WordList : Kind::Word, takes.words};
  if (takes.name == "FOLDER") return {Kind::Folder};
  const bool is_positional = argument.names[0] != '-';
  if (is_positional || takes.name == "FILE" || takes.name == "PATH" || takes.name == "OUT") {
    return {Kind::File};
  }
  return {takes.name.empty() ? Kind::None : Kind::Text};
}

Page page_of(const std::string& name, const std::unique_ptr<Command>& command) {
  const Syntax syntax = command->syntax();
  Page page{name, syntax.summary, syntax.details, syntax.examples};
  page.takes_command = syntax.command != nullptr;
  for (const Argument& argument : syntax.arguments) {
    const std::vector<std::string_view> names = split(argument.names, ",");
    Parameter parameter{Texts(names.begin(), names.end()),
                        argument.takes.name,
                        argument.help,
                        argument.required,
                        std::holds_alternative<Texts*>(argument.value),
                        values_of(argument)};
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
