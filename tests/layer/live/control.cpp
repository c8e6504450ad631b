#include "layer/live/control.hpp"

#include "spirv/binary/module_file.hpp"
#include "spirv/binary/summary.hpp"

namespace shadermend::layer_test {

LiveControl::LiveControl()
    : environment_(test::Environment{{"SHADERMEND_LIVE", "1"},
                                     {ipc::kFolderVariable, folder_ / "sockets"}}) {}

live::Client& LiveControl::client() {
  if (client_ && client_->state() == live::Client::State::Running) return *client_;
  ipc::Endpoints endpoints = ipc::call_all(ipc::Role::Application, {folder_ / "sockets"});
  if (endpoints.found.size() != 1) throw std::runtime_error("the layer does not listen");
  client_.emplace(std::move(endpoints.found[0]));
  if (!client_->await_greeting(live::Client::Clock::time_point::max())) {
    throw std::runtime_error("the layer does not answer");
  }
  return *client_;
}

ipc::Reply LiveControl::apply(const std::string& rules) {
  return client().call({.kind = ipc::Request::Kind::Try,
                        .trial = {.rules = rules.empty() ? "" : "[[rule]]\n" + rules + "\n"}});
}

std::string LiveControl::replacing(Words original, Words replacement) {
  const std::string file =
      folder_.write(hash_text(module_hash(replacement)) + ".spv", bytes_of(replacement));
  return "hash = '" + hash_text(module_hash(original)) + "'\nreplace = '" + file + "'";
}

std::string shortfalls_of(const ipc::Reply& reply) {
  constexpr std::array kKinds{"declined: ", "failed: ", "waiting: "};
  std::string text;
  for (const ipc::Shortfall& each : reply.shortfalls)
    text += kKinds.at(static_cast<std::size_t>(each.kind)) + each.why + "\n";
  return text;
}

}  // namespace shadermend::layer_test
