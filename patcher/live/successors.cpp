#include "live/successors.hpp"

namespace shadermend::live {

Successors::Successors(const Client& first, const Signals& signals)
    : signals_(signals), exe_(first.greeting().exe) {
  for (const ipc::Endpoint& each :
       ipc::call_all(ipc::Role::Application, ipc::all_folders()).found) {
    if (each.path != first.endpoint().path) others_.insert(each.path);
  }
}

std::optional<Client> Successors::look() const {
  for (ipc::Endpoint& each : ipc::call_all(ipc::Role::Application, ipc::all_folders()).found) {
    if (others_.contains(each.path)) continue;
    Client client(std::move(each), &signals_);
    const auto deadline = Client::Clock::now() + std::chrono::milliseconds(500);
    if (client.await_greeting(deadline) && client.greeting().exe == exe_) return client;
  }
  return std::nullopt;
}

}  // namespace shadermend::live
