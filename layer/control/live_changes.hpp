// What the program has asked for, and the rules that say it. For one thread at a time.
#pragma once

#include <set>

#include "control/file_watch.hpp"
#include "control/held_module.hpp"
#include "control/shader_list.hpp"
#include "os/log.hpp"

namespace shadermend::layer {

class LiveChanges {
 public:
  explicit LiveChanges(const Log& log) : log_(log) {}

  // `folder` holds the client's socket. Throws ipc::BadMessage.
  ipc::Reply answer(const ipc::Request& request, const Path& folder);
  // With no request, and so with no one to tell but the log.
  void start_with(const ipc::Trial& trial, const Path& folder);

  void watch_files(FileWatch::Time read_at) { files_.add_files(read_at); }
  std::chrono::milliseconds time_to_next_look() const { return files_.time_to_next_look(); }
  // Puts saved files in force.
  void look_at_files();

 private:
  struct State {
    // In the order of their rules. One is for a shader's patches or for its code, never both.
    std::vector<ipc::Change> changes;
    std::string trial;
    Path dump;
  };

  ipc::Reply add(ipc::Change change);
  ipc::Reply replace(const ipc::Change& change);
  ipc::Reply clear(const ipc::Selector& selector);
  ipc::Reply try_rules(const ipc::Trial& trial, const Path& folder);
  ipc::Reply all_changes();
  std::string rules_text(const State& state) const;
  ipc::Reply enter(State state);
  void log_reply(const ipc::Reply& reply) const;

  const Log& log_;
  State state_;
  std::map<std::uint64_t, HeldModule> modules_;  // They stay, so that no path is used anew.
  ShaderList shaders_;
  FileWatch files_;
  std::vector<std::string> complaints_;  // About files whose last good version is in force.
};

}  // namespace shadermend::layer
