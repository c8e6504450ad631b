// The program's end of the connection to an application that runs with `--live`.
#pragma once

#include <chrono>

#include "ipc/endpoint.hpp"
#include "ipc/messages.hpp"
#include "os/signals.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::live {

// The application ended before it replied.
class Gone : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Client {
 public:
  enum class State : std::uint8_t { Running, Quit, Crashed };
  using Clock = std::chrono::steady_clock;

  // With `signals`, whatever waits can throw Stopped.
  explicit Client(ipc::Endpoint endpoint, const Signals* signals = nullptr)
      : endpoint_(std::move(endpoint)), signals_(signals) {}

  // False if it has not said who it is by then. It must have, before any call().
  bool await_greeting(Clock::time_point deadline);
  const ipc::Greeting& greeting() const { return greeting_; }
  pid_t pid() const { return endpoint_.pid(); }
  const ipc::Endpoint& endpoint() const { return endpoint_; }
  // "Game.exe (pid 12)".
  std::string title() const;

  // Throws Gone, also after `deadline`, and std::runtime_error with the reply's error.
  ipc::Reply call(const ipc::Request& request,
                  Clock::time_point deadline = Clock::time_point::max());
  std::vector<ipc::ShaderInfo> shaders() { return call({ipc::Request::Kind::List}).shaders; }
  std::vector<Word> code_of(std::uint64_t hash);
  // Does not wait. "Crashed" includes being killed.
  State state();

 private:
  std::optional<std::string> receive(Clock::time_point deadline);

  ipc::Endpoint endpoint_;
  const Signals* signals_;
  ipc::Greeting greeting_;
  bool has_greeted_ = false;
  bool has_quit_ = false;
  bool is_reply_due_ = false;
};

// The one live application, or the one with this pid if that is not 0. Nothing if there is none.
// Throws UsageError, after listing them, if there are several, and std::runtime_error if it does
// not answer.
std::optional<Client> look_for_application(unsigned pid, const Signals* signals = nullptr);
// The same, but it throws if there is none.
Client connect_to_application(unsigned pid, const Signals* signals = nullptr);

}  // namespace shadermend::live
