// What a command of the program is. A new one is a file in commands/ and a line in commands.inc.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "os/exit_status.hpp"

namespace shadermend {

// An argument's value, as the help names it and as a shell completes it.
struct ValueSyntax {
  // FILE, PATH and OUT stand for a file, and FOLDER for a folder. A flag's is empty.
  ValueSyntax(const char* placeholder = "") : name(placeholder) {}

  std::string name;
  std::vector<std::string> words;  // What it can be; empty if it is not one of a few words.
  bool is_list = false;            // Several of `words`, with commas between.
};

template <class Words>
ValueSyntax one_of(const char* placeholder, const Words& words) {
  ValueSyntax syntax(placeholder);
  for (const auto& word : words) syntax.words.emplace_back(word);
  return syntax;
}

template <class Words>
ValueSyntax list_of(const char* placeholder, const Words& words) {
  ValueSyntax syntax = one_of(placeholder, words);
  syntax.is_list = true;
  return syntax;
}

struct Argument {
  // "-o,--output", or a word in capitals for a positional one.
  std::string names;
  // A bool is a flag; a vector is an option that may be given again.
  std::variant<bool*, unsigned*, double*, std::string*, std::vector<std::string>*> value;
  ValueSyntax takes;
  std::string help;
  bool required = false;
};

class Command;
struct NamedCommand {
  std::string_view name;
  std::unique_ptr<Command> (*make)();
};

struct Syntax {
  std::string summary;
  std::string details;  // Shown below the options.
  std::vector<std::string> examples;
  std::vector<Argument> arguments;
  // Takes the words after "--".
  std::vector<std::string>* command = nullptr;
  bool is_command_optional = false;
  // If there are any, one of them runs in this command's place.
  std::span<const NamedCommand> subcommands;
};

class Command {
 public:
  virtual ~Command() = default;
  // Points to this object's members, which are filled in before run().
  virtual Syntax syntax() = 0;
  // The exit status.
  virtual int run() = 0;
};

#define COMMAND(name) std::unique_ptr<Command> name##_command();
#include "cli/commands.inc"
#undef COMMAND

// False if it printed the help instead. Throws UsageError.
bool parse_arguments(std::string_view command, const Syntax& syntax,
                     std::span<const std::string> words);

}  // namespace shadermend
