// The only file that sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "os/console.hpp"
#include "os/home.hpp"

namespace shadermend {
namespace {

bool is_option(std::string_view word) { return word.size() > 1 && word[0] == '-'; }

bool repeats(const Argument& argument) {
  return std::holds_alternative<std::vector<std::string>*>(argument.value);
}

void declare(CLI::App& app, const Argument& argument) {
  if (bool* const* flag = std::get_if<bool*>(&argument.value)) {
    app.add_flag(argument.names, **flag);
    return;
  }
  CLI::Option* const option = std::visit(
      [&](auto* value) { return app.add_option(argument.names, *value); }, argument.value);
  option->type_name(argument.takes.name);
  // Else "--assume A in.spv" would take both words.
  if (is_option(argument.names)) option->allow_extra_args(false);
  // check_given() refuses a second value in plainer words than CLI11's.
  if (is_option(argument.names) && !repeats(argument)) option->take_last();
}

std::string label_of(const Argument& argument) {
  if (!is_option(argument.names)) return argument.names + (repeats(argument) ? "..." : "");
  return joined(split(argument.names, ",")) +
         (argument.takes.name.empty() ? "" : " " + argument.takes.name);
}

std::string help_text(std::string_view command, const Syntax& syntax) {
  std::string usage = "Usage: shadermend " + std::string(command) + " [OPTIONS]";
  std::vector<Row> rows;
  if (!syntax.subcommands.empty()) usage.insert(usage.rfind(' '), " COMMAND");
  for (const NamedCommand& entry : syntax.subcommands) {
    rows.push_back({std::string(entry.name), entry.make()->syntax().summary});
  }
  for (const Argument& argument : syntax.arguments) {
    if (!is_option(argument.names)) {
      usage += argument.required ? " " + label_of(argument) : " [" + label_of(argument) + "]";
    } else if (argument.required) {
      usage += " " + std::string(split(argument.names, ",")[0]) + " " + argument.takes.name;
    }
    rows.push_back({label_of(argument), argument.help});
  }
  rows.push_back({"-h, --help", "Show this help"});
  if (syntax.command != nullptr) {
    usage += syntax.is_command_optional ? " [-- COMMAND...]" : " -- COMMAND...";
  }
  return syntax.summary + "\n\n" + usage + "\n\n" + two_columns(rows) +
         (syntax.details.empty() ? "" : "\n" + wrapped(syntax.details)) + "\nExamples:\n  " +
         joined(syntax.examples, "\n  ") + "\n";
}

[[noreturn]] void refuse_option(const std::string& word, const Syntax& syntax) {
  std::vector<std::string_view> names{"--help"};
  for (const Argument& argument : syntax.arguments) {
    if (!is_option(argument.names)) continue;
    for (const std::string_view name : split(argument.names, ",")) names.push_back(name);
  }
  const std::string name = word.substr(0, word.find('='));
  if (std::find(names.begin(), names.end(), name) != names.end()) {
    throw UsageError("'" + name + "' comes after --; put the options before it");
  }
  throw UsageError(unknown_word("option", name, names));
}

void check_given(const CLI::App& app, const Argument& argument) {
  const std::string name(split(argument.names, ",")[0]);
  const std::string label = name + (is_option(name) ? " " + argument.takes.name : "");
  const std::size_t count = app.count(name);
  if (count > 1 && !repeats(argument) && !std::holds_alternative<bool*>(argument.value)) {
    throw UsageError(label + " is given more than once");
  }
  if (!argument.required) return;
  if (count == 0) throw UsageError("missing " + label);
  std::string* const* const text = std::get_if<std::string*>(&argument.value);
  if (text != nullptr && (*text)->empty()) throw UsageError(label + " is empty");
}

void expand_home(const Argument& argument) {
  const std::string& kind = argument.takes.name;
  const bool is_path = kind == "FILE" || kind == "PATH" || kind == "OUT" || kind == "FOLDER";
  if (!is_path && is_option(argument.names)) return;
  if (std::string* const* path = std::get_if<std::string*>(&argument.value)) {
    **path = with_home(**path);
  } else if (repeats(argument)) {
    for (std::string& each : *std::get<std::vector<std::string>*>(argument.value))
      each = with_home(each);
  }
}

}  // namespace

bool parse_arguments(std::string_view command, const Syntax& syntax,
                     std::span<const std::string> words) {
  CLI::App app;
  app.allow_extras();
  app.prefix_command(syntax.command != nullptr);
  for (const Argument& argument : syntax.arguments) declare(app, argument);
  // Another program's words never pass through CLI11, which would read "[a,b]" as a list.
  const auto own_end =
      syntax.command != nullptr ? std::find(words.begin(), words.end(), "--") : words.end();
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::CallForHelp&) {
    print(help_text(command, syntax));
    return false;
  } catch (const CLI::ConversionError& error) {
    throw UsageError(std::string(error.what()) + "; it takes a number");
  } catch (const CLI::ArgumentMismatch&) {
    // Only the last word can lack its value: any other takes the next.
    throw UsageError("missing the value after " + *(own_end - 1));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (!extras.empty() && is_option(extras[0])) refuse_option(extras[0], syntax);
  for (const Argument& argument : syntax.arguments) {
    check_given(app, argument);
    expand_home(argument);
  }
  if (syntax.command == nullptr) {
    if (extras.empty()) return true;
    throw UsageError("unexpected argument '" + extras[0] + "'");
  }
  const auto rest = extras.empty() && own_end != words.end() ? own_end + 1 : own_end;
  extras.insert(extras.end(), rest, words.end());
  if (extras.empty() && !syntax.is_command_optional) {
    throw UsageError("missing the command to run; put it after --");
  }
  *syntax.command = std::move(extras);
  return true;
}

}  // namespace shadermend
