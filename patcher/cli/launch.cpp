#include "cli/launch.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "cli/console.hpp"
#include "cli/settings_arguments.hpp"
#include "engine/rule_files.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// The list again, with the files that its options name made absolute.
std::string anchored_patches(const std::string& list) {
  bool names_files = false;
  std::vector<std::string> spellings;
  for (Choice choice : checked_list(list, ListOf::Patches)) {
    for (const Option& option : choice.patch().options) {
      if (option.type != OptionType::Module || !choice.has(option.name)) continue;
      const Words module = choice.module(option.name);
      choice.set(option, {true, fs::absolute(choice.text(option.name)).string(), 0,
                          std::make_shared<const std::vector<Word>>(module.begin(), module.end())});
      names_files = true;
    }
    spellings.push_back(choice.spelling());
  }
  return names_files ? joined(spellings, ",") : list;
}

}  // namespace

Variables settings_variables(const Settings& settings) {
  const auto anchored = [](const Path& path) {
    return path.empty() ? "" : fs::absolute(path).string();
  };
  std::vector<std::string> rules;
  const std::vector<Path> places = rule_places(settings.rules);
  for (const Path& place : places) {
    rules.push_back(anchored(place));
    if (places.size() > 1 && rules.back().find(':') != std::string::npos) {
      throw FileError(rules.back(), "beside other rules, this path cannot have ':' in it");
    }
  }
  Variables variables{{"SHADERMEND_PATCHES", anchored_patches(settings.patches)},
                      {"SHADERMEND_DEFECTS", settings.defects},
                      {"SHADERMEND_RULES", joined(rules, ":")},
                      {"SHADERMEND_DUMP", anchored(settings.dump)},
                      {"SHADERMEND_REPLACE", anchored(settings.replace)},
                      {"SHADERMEND_VALIDATE", settings.validate ? "1" : ""}};
  std::erase_if(variables, [](const auto& entry) { return entry.second.empty(); });
  return variables;
}

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    if (value.empty()) {
      ::unsetenv(name.c_str());
    } else {
      ::setenv(name.c_str(), value.c_str(), 1);
    }
  }
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

int become(const std::vector<std::string>& command, const Variables& variables) {
  set_variables(variables);
  std::vector<std::string> words = command;
  const std::vector<char*> pointers = pointers_to(words);
  ::execvp(pointers[0], pointers.data());
  const int status = errno == ENOENT ? 127 : 126;
  const std::string cause = last_error_text();
  print_error("cannot run " + command[0] + ": " + cause);
  return status;
}

}  // namespace shadermend
