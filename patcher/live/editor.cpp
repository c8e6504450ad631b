#include "live/editor.hpp"

#include <unistd.h>

#include "base/spelling.hpp"
#include "os/environment.hpp"

namespace shadermend::live {

Editor::Editor(const Path& file, const Signals& signals) {
  for (const char* name : {"EDITOR", "VISUAL"}) {
    if (command_.empty()) command_ = trimmed(variable(name));
  }
  if (!is_named()) return;
  // The variable is a line for the shell, unless it is just a path, which may have spaces.
  const bool is_path = command_.starts_with('/') && ::access(command_.c_str(), X_OK) == 0;
  const std::vector<std::string> by_shell{"sh", "-c", command_ + " \"$@\"", command_};
  std::vector<std::string> command = is_path ? std::vector{command_} : by_shell;
  command.push_back(std::filesystem::absolute(file));
  process_.emplace([&] {
    ::sigprocmask(SIG_SETMASK, &signals.usual_mask(), nullptr);
    ::_exit(become(command, {}));
  });
}

Editor::~Editor() {
  if (process_) process_->detach();
}

std::optional<std::string> Editor::failure() {
  const std::optional<Ending> ending = process_ ? process_->ending() : std::nullopt;
  if (!ending || ending->succeeded()) return std::nullopt;
  return "the editor `" + command_ + "` ended with " + ending->text();
}

}  // namespace shadermend::live
