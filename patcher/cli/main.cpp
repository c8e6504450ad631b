#include <exception>

#include "base/spelling.hpp"
#include "base/version.hpp"
#include "cli/command.hpp"
#include "cli/log_file.hpp"
#include "os/console.hpp"
#include "rules/toml_text.hpp"

namespace shadermend {
namespace {

constexpr NamedCommand kCommands[] = {
#define COMMAND(name) {#name, name##_command},
#include "cli/commands.inc"
#undef COMMAND
};

std::string overview() {
  std::vector<Row> commands;
  for (const NamedCommand& entry : kCommands) {
    commands.push_back({std::string(entry.name), entry.make()->syntax().summary});
  }
  return "shadermend patches a Vulkan application's shaders on their way to the driver.\n\n"
         "Usage: shadermend COMMAND [OPTIONS]\n\n" +
         two_columns(commands) + "\n" +
         two_columns({{"-h, --help", "Show this help; after a command, that command's"},
                      {"--version", "Show the version"}}) +
         "\nExamples:\n"
         "  shadermend diagnose -o fix.toml -- ./game\n"
         "  shadermend run --rules fix.toml -- ./game\n"
         "  shadermend list\n"
         "  shadermend run -p isnan,compute-builtins -- vkcube\n"
         "  shadermend run --dump shaders -- ./game\n"
         "  shadermend report shaders -o report.html\n"
         "  shadermend patch -p fragcoord-half-pixel in.spv -o out.spv\n\n"
         "Exit status: 0 success, 1 the work failed, 2 wrong usage; `run` returns its command's.\n";
}

// `help` is set to the words that show the help for the command that was chosen.
int run_named(const std::string& name, Command& command, std::vector<std::string> words,
              std::string& help) {
  help = "shadermend " + name + " --help";
  const Syntax syntax = command.syntax();
  std::vector<std::string_view> names;
  for (const NamedCommand& entry : syntax.subcommands) names.push_back(entry.name);
  // Options may come before a subcommand too.
  for (auto word = words.begin(); word != words.end() && !names.empty(); ++word) {
    for (const NamedCommand& entry : syntax.subcommands) {
      if (entry.name != *word) continue;
      words.erase(word);
      return run_named(name + " " + std::string(entry.name), *entry.make(), words, help);
    }
    if (!words[0].starts_with('-')) throw UsageError(unknown_word("command", words[0], names));
  }
  return parse_arguments(name, syntax, words) ? command.run() : kExitSuccess;
}

int dispatch(std::vector<std::string> words, std::string& help) {
  if (words.empty()) {
    print_aside(overview());
    return kExitUsage;
  }
  if (words[0] == "help" && words.size() > 1) {
    words.erase(words.begin());
    words.insert(words.begin() + (words.size() > 1 ? 2 : 1), "--help");
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(overview());
    return kExitSuccess;
  }
  if (words[0] == "--version" || words[0] == "-V") {
    print("shadermend " + std::string(version()) + "\n");
    return kExitSuccess;
  }
  std::vector<std::string_view> names{"--help", "--version"};
  for (const NamedCommand& entry : kCommands) {
    names.push_back(entry.name);
    if (entry.name != words[0]) continue;
    if (entry.name == "run") copy_messages_to_log(log_file_among(words));
    return run_named(words[0], *entry.make(), {words.begin() + 1, words.end()}, help);
  }
  copy_messages_to_log(log_file_among(words));  // It may be `run` that is misspelt or left out.
  throw UsageError(unknown_word("command", words[0], names));
}

}  // namespace
}  // namespace shadermend

int main(int argc, char** argv) {
  using namespace shadermend;
  std::string help = "shadermend --help";
  try {
    return dispatch({argv + 1, argv + argc}, help);
  } catch (const UsageError& error) {
    print_error(error.what() + pasting_damage(error.what()));
    print_aside("See `" + help + "`.\n");
    return kExitUsage;
  } catch (const std::bad_alloc&) {
    print_aside("shadermend: error: out of memory\n");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return kExitFailure;
}
