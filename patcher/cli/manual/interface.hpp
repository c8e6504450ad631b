// The program's command line, in the form that a man page or a shell needs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shadermend::manual {

// What can stand as an argument's value.
struct Values {
  enum class Kind : std::uint8_t { None, Text, File, Folder, Word, WordList };

  Kind kind = Kind::None;
  std::vector<std::string> words;  // One of them, or several with commas between.
};

struct Parameter {
  std::vector<std::string> names;  // "-o" and "--output"; or "IN".
  std::string value_name;
  std::string help;
  bool required = false;
  bool repeats = false;
  Values values;
};

struct Page {
  std::string name;
  std::string summary;
  std::string details;
  std::vector<std::string> examples;
  std::vector<Parameter> options;
  std::vector<Parameter> positionals;
  bool takes_command = false;
  bool has_subcommands = false;  // They are its one positional, and their pages follow.

  bool is_subcommand() const { return name.find(' ') != name.npos; }
  // Its name as one word: "live-list".
  std::string key() const;
};

// One for each command and subcommand.
std::vector<Page> pages();

std::string man_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace shadermend::manual
