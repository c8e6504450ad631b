#include "base/text.hpp"
#include "cli/manual/interface.hpp"

namespace shadermend::manual {
namespace {

constexpr const char* kHelpers = R"(# fish completion for shadermend, written by its build.

# The cursor is among the command's own words.
function __shadermend_in --argument-names name subcommand
    set -l words (commandline -opc)
    test "$words[2]" = $name; and not contains -- -- $words
    and begin; test -z "$subcommand"; or test "$words[3]" = "$subcommand"; end
end

# Each argument, after the finished items of a list with commas.
function __shadermend_list
    set -l lead (commandline -ct | string replace -r -- '^--[^=]*=|^-[a-z]' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$lead"$argv
end

function __shadermend_other_program
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))
end

complete -c shadermend -f
complete -c shadermend -n 'contains -- -- (commandline -opc)' -a '(__shadermend_other_program)'
complete -c shadermend -n __fish_use_subcommand -s h -l help -d 'Show the help'
complete -c shadermend -n __fish_use_subcommand -l version -d 'Show the version'
)";

std::string fish_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) {
    if (letter == '\'' || letter == '\\') word += '\\';
    word += letter;
  }
  return word + "'";
}

std::string offer(const Values& values) {
  switch (values.kind) {
    case Values::Kind::File: return " -F";
    case Values::Kind::Folder: return " -f -a '(__fish_complete_directories)'";
    case Values::Kind::Word: return " -f -a '" + joined(values.words, " ") + "'";
    case Values::Kind::WordList:
      return " -f -a '(__shadermend_list " + joined(values.words, " ") + ")'";
    default: return " -f";
  }
}

}  // namespace

std::string fish_completion() {
  std::string text = kHelpers;
  for (const Page& page : pages()) {
    if (!page.is_subcommand()) {
      text += "\ncomplete -c shadermend -n '__fish_use_subcommand; or __shadermend_in help' -a " +
              page.name + " -d " + fish_word(page.summary) + "\n";
    }
    const std::string start =
        "complete -c shadermend -n '__shadermend_in " + page.name +
        (page.has_subcommands ? "; and test (count (commandline -opc)) = 2'" : "'");
    for (const Parameter& option : page.options) {
      text += start;
      for (const std::string& name : option.names) {
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (option.values.kind != Values::Kind::None) text += " -r" + offer(option.values);
      text += " -d " + fish_word(option.help) + "\n";
    }
    for (const Parameter& positional : page.positionals) {
      text += start + offer(positional.values) + "\n";
    }
  }
  return text;
}

}  // namespace shadermend::manual
