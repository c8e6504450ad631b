// Live changes as a fix that works without `--live`.
#pragma once

#include "live/client.hpp"

namespace shadermend::live {

struct SavedFix {
  std::size_t rules = 0;
  std::size_t new_rules = 0;
  bool was_added_to = false;           // The file keeps what it held.
  std::vector<Path> files;             // Those beside it.
  std::vector<Path> other_rule_files;  // In force, and not part of it.
};

// Adds to `path`, unless that is just what an earlier save from the same launch left there. No
// other file is replaced. Throws FileError, and std::runtime_error if nothing is applied.
SavedFix save_fix(Client& client, const Path& path, bool force);

}  // namespace shadermend::live
