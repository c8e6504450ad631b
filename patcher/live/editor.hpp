// The user's $EDITOR, on one file.
#pragma once

#include "os/child_process.hpp"
#include "os/signals.hpp"

namespace shadermend::live {

// It shares this program's terminal, and is never killed: it may hold unsaved work.
class Editor {
 public:
  // Starts it, if the user has named one.
  Editor(const Path& file, const Signals& signals);
  ~Editor();
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;

  bool is_named() const { return !command_.empty(); }
  bool is_running() { return process_ && !process_->ending(); }
  // Once it has ended: why that is a failure, or nothing.
  std::optional<std::string> failure();

 private:
  std::string command_;
  std::optional<ChildProcess> process_;
};

}  // namespace shadermend::live
