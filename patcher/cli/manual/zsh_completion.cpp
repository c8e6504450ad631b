#include "base/text.hpp"
#include "cli/manual/interface.hpp"
#include "cli/shell_word.hpp"

namespace shadermend::manual {
namespace {

// These end a part of an _arguments specification.
std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("[]:\\").find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string action_for(const Values& values) {
  switch (values.kind) {
    case Values::Kind::File: return "_files";
    case Values::Kind::Folder: return "_files -/";
    case Values::Kind::Word: return "(" + joined(values.words, " ") + ")";
    case Values::Kind::WordList: return "_sequence compadd - " + joined(values.words, " ");
    default: return " ";
  }
}

std::vector<std::string> specifications_of(const Page& page) {
  std::vector<std::string> all;
  for (const Parameter& option : page.options) {
    const bool has_value = option.values.kind != Values::Kind::None;
    for (const std::string& name : option.names) {
      std::string text = (option.repeats ? "*" : "(" + joined(option.names, " ") + ")") + name;
      if (has_value) text += name.starts_with("--") ? "=" : "+";
      text += "[" + escaped(option.help) + "]";
      if (has_value) text += ":" + option.value_name + ":" + action_for(option.values);
      all.push_back(shell_word(text));
    }
  }
  for (const Parameter& positional : page.positionals) {
    all.push_back(shell_word((positional.repeats ? "*:" : ":") + positional.names[0] + ":" +
                             action_for(positional.values)));
  }
  if (page.takes_command) all.emplace_back("'*::command:_normal'");
  return all;
}

}  // namespace

std::string zsh_completion() {
  std::string commands;
  std::string branches;
  std::vector<std::string> groups;
  for (const Page& page : pages()) {
    if (!page.is_subcommand()) commands += "  " + shell_word(page.name + ":" + page.summary) + "\n";
    if (page.has_subcommands) groups.push_back(page.name);
    branches += "  " + page.key() + ")\n    _arguments -S \\\n      " +
                joined(specifications_of(page), " \\\n      ") + "\n    ;;\n";
  }
  return "#compdef shadermend\n# Written by shadermend's build.\n\nlocal -a subcommands=(\n" +
         commands + R"()
if ((CURRENT == 2)); then
  if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command subcommands; fi
  return
fi

shift words
((CURRENT--))
if ((CURRENT > 2)) && [[ $words[1] == ()" +
         joined(groups, "|") + R"() ]]; then
  words[1,2]=("$words[1]-$words[2]")
  ((CURRENT--))
fi
case $words[1] in
  help) _describe command subcommands ;;
)" + branches +
         "esac\n";
}

}  // namespace shadermend::manual
