#include "control/server.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "os/signals_blocked.hpp"

namespace shadermend::layer {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxClients = 32;
// Of requests that have come only in part.
constexpr std::size_t kMaxBytesHeld = 2 * ipc::kMaxRequestBytes;
// After this, a client loses its place if another needs it.
constexpr auto kIdleTime = 1s;
constexpr auto kPauseAfterFailure = 100ms;
constexpr time_t kSecondsToStopAtExit = 5;

}  // namespace

ControlServer::ControlServer(const ipc::Greeting& greeting, LiveChanges& changes,
                             std::chrono::system_clock::time_point read_at, const Log& log)
    : greeting_(ipc::encoded(greeting)), changes_(changes), log_(log) {
  changes_.watch_files(read_at);
  take_waiting_trial(greeting.exe);
  const std::vector<Path> folders = ipc::own_folders();
  listener_.emplace(ipc::Role::Application, folders);
  if (!listener_->passed_over().empty()) log_.warn("not using " + listener_->passed_over());
  log_.info("listening for `shadermend live` at " + listener_->path().string());
  start_thread();
}

// The search is not asked, since it may be stalled. Its socket only tells when it has gone.
void ControlServer::take_waiting_trial(const std::string& exe) {
  for (ipc::Endpoint& search : ipc::call_all(ipc::Role::Search, ipc::own_folders()).found) {
    try {
      const Path file = ipc::trial_file(search.path);
      if (!search.connection.is_open() || !std::filesystem::is_regular_file(file)) continue;
      const auto trial = ipc::decoded<ipc::Trial>(read_file(file, ipc::kMaxRequestBytes));
      if (!trial.exe.empty() && trial.exe != exe) continue;
      search.connection.send(greeting_);
      clients_.push_back({std::move(search.connection), search.path.parent_path(), true});
      return changes_.start_with(trial, search.path.parent_path());
    } catch (const std::runtime_error& error) {
      log_.warn("cannot take the trial of `shadermend find --live`: " + std::string(error.what()));
    }
  }
  changes_.start_with({}, {});
}

void ControlServer::start_thread() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  stopper_ = ipc::Socket(ends[0]);
  stopped_ = ipc::Socket(ends[1]);
  const auto run = [](void* argument) -> void* {
    ControlServer& server = *static_cast<ControlServer*>(argument);
    ::pthread_setname_np(::pthread_self(), "shadermend-live");
    for (bool goes_on = true; goes_on;) {
      try {
        goes_on = server.serve_once();
      } catch (const std::exception& error) {
        server.log_.warn(error.what());
        pollfd stop{server.stopped_.descriptor(), POLLIN, 0};
        goes_on = ::poll(&stop, 1, kPauseAfterFailure.count()) <= 0;
      }
    }
    // An empty message needs no memory.
    for (Client& client : server.clients_) {
      if (!client.connection.has_output()) client.connection.send({});
    }
    server.clients_.clear();
    return nullptr;
  };
  const SignalsBlocked blocked;
  pthread_t thread{};
  if (const int error = ::pthread_create(&thread, nullptr, run, this); error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  thread_ = thread;
}

void ControlServer::ask_to_stop() noexcept {
  listener_->withdraw();
  ::shutdown(stopper_.descriptor(), SHUT_RDWR);
}

ControlServer::~ControlServer() {
  if (!thread_) return;
  ask_to_stop();
  ::pthread_join(*thread_, nullptr);
}

void ControlServer::stop_for_exit() noexcept {
  if (!thread_) return;
  ask_to_stop();
  timespec deadline{};
  ::clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += kSecondsToStopAtExit;
  if (::pthread_timedjoin_np(*thread_, nullptr, &deadline) == 0) thread_.reset();
}

bool ControlServer::serve_once() {
  const bool accepts = Clock::now() >= next_accept_ && has_room();
  std::vector<pollfd> sources{{stopped_.descriptor(), POLLIN, 0},
                              {accepts ? listener_->descriptor() : -1, POLLIN, 0}};
  for (const Client& client : clients_) {
    const short events = client.connection.has_output() ? POLLOUT : POLLIN;
    sources.push_back({client.connection.descriptor(), events, 0});
  }
  ::poll(sources.data(), sources.size(), static_cast<int>(changes_.time_to_next_look().count()));
  if (sources[0].revents != 0) return false;

  std::size_t at = 2;
  for (Client& client : clients_) {
    if (sources[at++].revents != 0) serve(client);
  }
  if (sources[1].revents != 0) accept_client();
  drop_closed_clients();
  changes_.look_at_files();
  return true;
}

bool ControlServer::has_room() {
  return clients_.size() < kMaxClients || std::ranges::any_of(clients_, [](const Client& client) {
           return !client.has_the_trial && Clock::now() - client.last_active > kIdleTime;
         });
}

void ControlServer::accept_client() {
  std::optional<ipc::Connection> connection = listener_->accept();
  if (!connection) {
    next_accept_ = Clock::now() + kPauseAfterFailure;  // The process may be out of descriptors.
    return;
  }
  if (clients_.size() >= kMaxClients) {
    std::ranges::min_element(clients_, {}, [](const Client& client) {
      return std::pair(client.has_the_trial, client.last_active);
    })->connection.close();
  }
  connection->send(greeting_);
  clients_.push_back({std::move(*connection), listener_->path().parent_path()});
}

void ControlServer::serve(Client& client) try {
  ipc::Connection& connection = client.connection;
  client.last_active = Clock::now();
  // One that reads no replies gets no more.
  connection.flush();
  if (connection.has_output()) return;
  const std::optional<std::string> message = connection.receive(ipc::kMaxRequestBytes);
  if (!message) {
    std::size_t held = 0;
    for (const Client& each : clients_) held += each.connection.bytes_held();
    if (held > kMaxBytesHeld) connection.close();
    return;
  }
  const auto request = ipc::decoded<ipc::Request>(*message);
  const bool is_trial = request.kind == ipc::Request::Kind::Try;
  const auto is_other_search = [&](const Client& each) {
    return each.has_the_trial && &each != &client && each.connection.is_open();
  };
  if (is_trial && std::ranges::any_of(clients_, is_other_search)) {
    return connection.send(ipc::encoded(
        ipc::Reply{.error = "another `shadermend find --live` is searching in this application"}));
  }
  if (is_trial) {
    for (Client& each : clients_) each.has_the_trial = &each == &client;
  }
  connection.send(ipc::encoded(changes_.answer(request, client.folder)));
  client.last_active = Clock::now();
} catch (const std::exception& error) {
  client.connection.close();
  log_.info(std::string("dropped a client of `shadermend live`: ") + error.what());
}

void ControlServer::drop_closed_clients() {
  const auto is_closed = [](const Client& client) { return !client.connection.is_open(); };
  for (const Client& client : clients_) {
    if (is_closed(client) && client.has_the_trial) changes_.start_with({}, {});
  }
  clients_.remove_if(is_closed);
}

}  // namespace shadermend::layer
