// Which files the places for rules stand for.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace shadermend {

struct RuleFileSearch {
  std::vector<Path> files;               // In the order that they apply, each once.
  std::vector<std::string> passed_over;  // "path: why", for what may have been meant as rules.
  std::vector<std::string> errors;
};

// A folder stands for its .toml files and those up to two folders down, by name.
RuleFileSearch search_rule_files(const std::vector<Path>& places);

}  // namespace shadermend
