#pragma once

#include "engine/settings.hpp"
#include "find/candidates.hpp"

namespace shadermend::find {

// What the user asks of a search.
struct Procedure {
  std::vector<std::string> command;
  std::string test;  // For the shell.
  bool ask = false;
  bool paint = false;
  bool live = false;
  std::string shader;  // Under `live`, the only one to search, as the user named it.
  bool hunts_crash = false;
  bool no_diagnose = false;
  double timeout = 0;
  bool verbose = false;
  Settings kept;  // Defects and rules for every run.
  Candidates candidates;
};

}  // namespace shadermend::find
