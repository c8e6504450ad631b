// The folder in which one search keeps its state.
#pragma once

#include "os/files.hpp"

namespace shadermend::find {

class Workspace {
 public:
  // A folder in `parent` for the search with this identity, so that a mistyped command neither
  // takes another's answers nor discards them. Throws FileError, also if it is in use.
  Workspace(const Path& parent, std::uint64_t identity);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // All are absolute.
  Path journal() const { return folder_ / "journal"; }
  Path dump() const { return folder_ / "shaders"; }
  Path rules() const { return folder_ / "experiment.toml"; }
  Path layer_log() const { return folder_ / "layer.log"; }
  Path output() const { return folder_ / "output.log"; }
  Path empty_folder() const { return folder_ / "empty"; }

  // The end of what the last run printed, under a heading; empty if it printed nothing.
  std::string last_output() const;
  // Throws FileError if the disk is full.
  void require_space() const;
  // Forgets every run. A workspace without runs is removed with this object.
  void clear() const;

 private:
  Path folder_;
  int lock_ = -1;
};

}  // namespace shadermend::find
