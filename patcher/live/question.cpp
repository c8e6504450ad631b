#include "live/question.hpp"

#include <poll.h>

#include <chrono>

#include "base/text.hpp"
#include "ipc/endpoint.hpp"
#include "os/console.hpp"
#include "os/exit_status.hpp"

namespace shadermend::live {
namespace {

// A negative time has no end.
std::optional<std::string> next_message(ipc::Connection& connection, int milliseconds) {
  for (;;) {
    std::optional<std::string> message = connection.receive(kMaxAnswerBytes);
    pollfd source{connection.descriptor(), POLLIN, 0};
    if (message || !connection.is_open() || ::poll(&source, 1, milliseconds) == 0) return message;
  }
}

}  // namespace

void send_answer(std::string_view answer, unsigned pid) {
  constexpr int kMillisecondsToReply = 10'000;
  ipc::Endpoints endpoints = ipc::call_all(ipc::Role::Question, ipc::all_folders());
  for (const std::string& refusal : endpoints.refused) print_warning("not using " + refusal);
  std::vector<ipc::Endpoint>& asking = endpoints.found;
  std::erase_if(asking, [&](const ipc::Endpoint& each) {
    return pid != 0 && each.pid() != static_cast<pid_t>(pid);
  });
  if (asking.size() > 1) {
    std::vector<std::string> pids;
    for (const ipc::Endpoint& each : asking) pids.push_back(std::to_string(each.pid()));
    throw UsageError("several searches are asking; --pid can be " + joined(pids));
  }
  std::optional<std::string> reply;
  if (!asking.empty()) {
    asking[0].connection.send(answer);
    reply = next_message(asking[0].connection, kMillisecondsToReply);
    if (!reply && asking[0].connection.is_open()) {
      throw std::runtime_error("the search does not take the answer; it may be stopped");
    }
  }
  if (!reply) throw std::runtime_error("no question is open: `shadermend find` is not asking now");
  if (*reply != kAnswerTaken) throw std::runtime_error(*reply);
  next_message(asking[0].connection, -1);
}

}  // namespace shadermend::live
