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

struct Argument {
  // "-o,--output", or a word in capitals for a positional one.
  std::string names;
  // A bool is a flag; a vector is an option that may be given again.
  std::variant<bool*, unsigned*, double*, std::string*, std::vector<std::string>*> value;
  std::string value_name;
  std::string help;
  bool required = false;
};

struct Syntax {
  std::string summary;
  std::string details;  // Shown below the options.
  std::vector<std::string> examples;
  std::vector<Argument> arguments;
  // Takes the words after "--", of which there must be some.
  std::vector<std::string>* command = nullptr;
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
