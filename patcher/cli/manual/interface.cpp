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
  if (takes.name == "HASH") return {Kind::Text};
  const bool is_positional = argument.names[0] != '-';
  if (is_positional || takes.name == "FILE" || takes.name == "PATH" || takes.name == "OUT") {
    return {Kind::File};
  }
  return {takes.name.empty() ? Kind::None : Kind::Text};
}

Page page_of(const std::string& name, const Syntax& syntax) {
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
  page.has_subcommands = !syntax.subcommands.empty();
  if (page.has_subcommands) {
    Texts names;
    for (const NamedCommand& entry : syntax.subcommands) names.emplace_back(entry.name);
    page.positionals.push_back(
        {{"COMMAND"}, "", "One of " + joined(names), true, false, {Kind::Word, names}});
  }
  return page;
}

void add_pages(std::vector<Page>& all, const std::string& name, Command& command) {
  const Syntax syntax = command.syntax();
  all.push_back(page_of(name, syntax));
  for (const NamedCommand& entry : syntax.subcommands) {
    add_pages(all, name + " " + std::string(entry.name), *entry.make());
  }
}

}  // namespace

std::vector<Page> pages() {
  std::vector<Page> all;
#define COMMAND(name) add_pages(all, #name, *name##_command());
#include "cli/commands.inc"
#undef COMMAND
  return all;
}

std::string Page::key() const { return joined(split(name, " "), "-"); }

}  // namespace shadermend::manual
