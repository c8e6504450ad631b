// The user as the judge.
#pragma once

#include <functional>
#include <optional>

#include "find/experiment.hpp"
#include "ipc/endpoint.hpp"
#include "os/signals.hpp"

namespace shadermend::find {

// The user takes back the verdict of the run before this one.
struct Undo {};

// Takes answers from standard input and from `shadermend answer`.
class Questioner {
 public:
  // A live search may be started by a shortcut, so it goes on without any standard input.
  Questioner(bool painting, bool is_live, const Signals& signals)
      : painting_(painting), is_live_(is_live), signals_(signals) {}

  // Returns nothing if the run is to be made again. Calls `meanwhile` a few times a second. Throws
  // Undo, and Stopped if the user quits or the answers on standard input run out.
  std::optional<Verdict> ask(bool can_undo, const std::function<void()>& meanwhile = {});
  // Lets the last `shadermend answer` return, as the next question does.
  void release() { answerer_.reset(); }

 private:
  std::optional<std::string> read_input(bool can_be_answered);
  std::optional<std::string> read_callers(std::vector<ipc::Connection>& callers, bool can_undo);

  bool painting_;
  bool is_live_;
  const Signals& signals_;
  std::optional<ipc::Connection> answerer_;
  std::string line_;
  bool has_had_input_ = false;
  bool has_no_input_ = false;
};

}  // namespace shadermend::find
