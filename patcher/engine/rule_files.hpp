// Finds rule files and reads them.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"
#include "rules/rule_parser.hpp"

namespace shadermend {

class LastGood;

struct LoadedRules : ParsedRules {
  struct File {
    Path path;
    std::size_t rules = 0;
    std::size_t errors = 0;
  };
  std::vector<File> files;
  std::vector<std::string> passed_over;  // "path: why".
  std::uint64_t digest = 0;              // Of the files' text.
  bool all_readable = true;
};

// Each shadermend/rules.d under the XDG folders, there or not. The user's own come last, and so
// win.
std::vector<Path> default_rule_folders();
// The places in a list separated as in PATH. An empty one does not mean the current folder.
std::vector<Path> rule_places(std::string_view list);
// Reads the files that search_rule_files() finds, through `last_good` if that is given.
LoadedRules load_rules(const std::vector<Path>& places, LastGood* last_good = nullptr);
LoadedRules load_default_rules(LastGood* last_good = nullptr);

// Reads the modules that options name, relative to `folder`.
ModuleLoader module_loader(const Path& folder = {});

}  // namespace shadermend
