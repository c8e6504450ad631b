#pragma once

#include <cstdint>
#include <string>

namespace shadermend {

// As the user wrote them.
struct Settings {
  std::string patches;
  std::string defects;
  std::string rules;           // Files or folders, separated as in PATH.
  bool default_rules = false;  // Read the XDG folders when `rules` is empty.
  std::string dump;
  std::string replace;
  bool validate = false;
  std::string diagnose;  // The folder for findings. It takes the place of `dump`.
  std::string loop_limit;
  bool live = false;       // The rest may change while the application runs.
  std::string live_rules;  // The text of a rule file that comes after all others.
  std::string folder;      // Where relative paths start, if not in the current folder.
};

// The worst of the bad input: within a rule file, a file that cannot be used, a misspelt list.
enum class SettingsFault : std::uint8_t { None, Rule, File, Usage };

}  // namespace shadermend
