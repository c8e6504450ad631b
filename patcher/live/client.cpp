#include "live/client.hpp"

#include <poll.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "os/console.hpp"
#include "os/exit_status.hpp"

namespace shadermend::live {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToGreet = 5s;
constexpr auto kTimeBeforeNotice = 5s;

std::string why_silent(const Client& client) {
  return client.endpoint().connection.state() == ipc::Connection::State::Garbled
             ? "has the layer of another version of shadermend"
             : "does not answer; it may be stopped, or busy with an earlier change";
}

std::vector<Client> applications_with(unsigned pid, const Signals* signals) {
  ipc::Endpoints endpoints = ipc::call_all(ipc::Role::Application, ipc::all_folders());
  static std::set<std::string> said;
  for (const std::string& refusal : endpoints.refused) {
    if (said.insert(refusal).second) print_warning("not using " + refusal);
  }
  const auto wanted = static_cast<pid_t>(pid);
  // The number that it has in its container serves too, unless that means another one here.
  const bool is_ours = std::ranges::count(endpoints.found, wanted, &ipc::Endpoint::pid) != 0;
  std::vector<Client> clients;
  for (ipc::Endpoint& endpoint : endpoints.found) {
    if (pid != 0 && wanted != (is_ours ? endpoint.pid() : endpoint.own_pid)) continue;
    clients.emplace_back(std::move(endpoint), signals);
  }
  return clients;
}

}  // namespace

std::string Client::title() const {
  const std::string number = "pid " + std::to_string(pid());
  return greeting_.exe.empty() ? number : printable(greeting_.exe) + " (" + number + ")";
}

std::optional<std::string> Client::receive(Clock::time_point deadline) {
  ipc::Connection& connection = endpoint_.connection;
  for (;;) {
    connection.flush();
    std::optional<std::string> message = connection.receive(ipc::kMaxReplyBytes);
    if (message && !message->empty()) return message;
    if (message) {
      has_quit_ = true;
      connection.close();
    }
    if (!connection.is_open() || Clock::now() >= deadline) return std::nullopt;
    const short events = connection.has_output() ? POLLIN | POLLOUT : POLLIN;
    pollfd source{connection.descriptor(), events, 0};
    ::poll(&source, 1, 50);
    if (signals_ != nullptr) signals_->wait({});
  }
}

bool Client::await_greeting(Clock::time_point deadline) {
  if (has_greeted_) return true;
  const std::optional<std::string> message = receive(deadline);
  try {
    if (message) greeting_ = ipc::decoded<ipc::Greeting>(*message);
    has_greeted_ = message.has_value();
  } catch (const ipc::BadMessage&) {
    endpoint_.connection.close(ipc::Connection::State::Garbled);
  }
  return has_greeted_;
}

ipc::Reply Client::call(const ipc::Request& request, Clock::time_point deadline) {
  const std::string bytes = ipc::encoded(request);
  if (bytes.size() > ipc::kMaxRequestBytes) {
    throw std::runtime_error("the change is larger than the limit of " +
                             std::to_string(ipc::kMaxRequestBytes >> 20) + " MiB");
  }
  // An interrupted call's reply would be taken for this one's.
  if (std::exchange(is_reply_due_, true)) endpoint_.connection.close();
  endpoint_.connection.send(bytes);
  std::optional<std::string> message =
      receive(std::min(deadline, Clock::now() + kTimeBeforeNotice));
  if (!message && endpoint_.connection.is_open() && Clock::now() < deadline) {
    print_aside("  waiting for " + title() + "\n");
    message = receive(deadline);
  }
  is_reply_due_ = !message;
  if (!message) throw Gone(title() + (has_quit_ ? " has quit" : " has crashed or was killed"));
  auto reply = ipc::decoded<ipc::Reply>(*message);
  if (!reply.error.empty()) throw std::runtime_error(reply.error);
  return reply;
}

std::vector<Word> Client::code_of(std::uint64_t hash) {
  const std::string code =
      call({ipc::Request::Kind::Code, {{ipc::Selector::Kind::Hash, hash}}}).code;
  std::vector<Word> words(code.size() / sizeof(Word));
  code.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
  return words;
}

Client::State Client::state() {
  receive({});
  return endpoint_.connection.is_open() ? State::Running : has_quit_ ? State::Quit : State::Crashed;
}

std::optional<Client> look_for_application(unsigned pid, const Signals* signals) {
  std::vector<Client> clients = applications_with(pid, signals);
  const auto deadline = Client::Clock::now() + kTimeToGreet;
  std::vector<Row> rows;
  std::vector<Client*> present;
  for (Client& client : clients) {
    const ipc::Connection& connection = client.endpoint().connection;
    const bool was_open = connection.is_open();
    const bool has_greeted = client.await_greeting(deadline);
    if (!has_greeted && was_open && connection.state() == ipc::Connection::State::Closed) continue;
    const ipc::Greeting& about = client.greeting();
    const std::string app =
        about.app.empty() || about.app == about.exe ? "" : " (" + about.app + ")";
    rows.push_back({"--pid " + std::to_string(client.pid()),
                    has_greeted ? about.exe + app + ", on " + about.device : why_silent(client)});
    present.push_back(&client);
  }
  if (present.empty()) return std::nullopt;
  if (present.size() > 1) {
    print_aside(two_columns(rows));
    throw UsageError(counted(rows.size(), "application") + " are live; choose one with --pid");
  }
  Client& client = *present[0];
  if (!client.await_greeting({})) {
    throw std::runtime_error("the application with " + client.title() + " " + why_silent(client));
  }
  return std::move(client);
}

Client connect_to_application(unsigned pid, const Signals* signals) {
  if (std::optional<Client> client = look_for_application(pid, signals)) return std::move(*client);
  std::vector<std::string> others;
  for (const Client& other : applications_with(0, signals)) {
    others.push_back(std::to_string(other.pid()));
  }
  if (!others.empty() && pid != 0) {
    throw std::runtime_error("no live application has pid " + std::to_string(pid) +
                             "; --pid can be " + joined(others));
  }
  throw std::runtime_error(
      "no live application is running; start one with `shadermend run --live -- COMMAND`");
}

}  // namespace shadermend::live
