// The thread that answers the program, and that notices saved files. It waits for no client.
#pragma once

#include <pthread.h>

#include <list>

#include "control/live_changes.hpp"
#include "ipc/endpoint.hpp"

namespace shadermend::layer {

class ControlServer {
 public:
  // Files that were saved after `read_at` are read again. Throws if it cannot listen.
  ControlServer(const ipc::Greeting& greeting, LiveChanges& changes,
                std::chrono::system_clock::time_point read_at, const Log& log);
  ~ControlServer();
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;

  // It waits only briefly for the thread, which may need a lock that the exiting one holds.
  void stop_for_exit() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  struct Client {
    ipc::Connection connection;
    Path folder;  // Where it reached this process, or was reached.
    bool has_the_trial = false;
    Clock::time_point last_active = Clock::now();
  };

  void take_waiting_trial(const std::string& exe);
  void start_thread();
  void ask_to_stop() noexcept;
  bool serve_once();
  bool has_room();
  void accept_client();
  void serve(Client& client);
  void drop_closed_clients();

  std::string greeting_;
  LiveChanges& changes_;
  const Log& log_;
  std::optional<ipc::Listener> listener_;
  std::list<Client> clients_;
  Clock::time_point next_accept_;
  // The thread stops when the first is shut down.
  ipc::Socket stopper_;
  ipc::Socket stopped_;
  std::optional<pthread_t> thread_;
};

}  // namespace shadermend::layer
