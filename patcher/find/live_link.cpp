#include "find/live_link.hpp"

#include <utility>

#include "base/text.hpp"
#include "live/outcome.hpp"
#include "os/console.hpp"

namespace shadermend::find {

using live::Client;

LiveLink::LiveLink(const Options& options, const Signals& signals)
    : options_(options), signals_(signals) {
  if (options.pid != 0) {
    client_ = live::connect_to_application(options.pid, &signals);
  } else {
    client_ = live::look_for_application(0, &signals);
  }
  has_run_throughout_ = client_.has_value();
  if (!client_) {
    // It may crash too soon to be found, so it must find the search.
    listeners_.emplace_back(ipc::Role::Search, ipc::own_folders());
    const std::vector<Path> all = ipc::all_folders();
    const std::size_t first = options.hunts_crash ? ipc::own_folders().size() : all.size();
    for (const Path& folder : std::span(all).subspan(first)) {
      try {
        listener_in(folder);
      } catch (const FileError& error) {
        print_warning(std::string("not using ") + error.what());
      }
    }
    publish();
    print_aside(
        "No live application is running. Waiting for `shadermend run --live -- COMMAND`.\n");
    wait_until([&] {
      std::optional<Client> found = live::look_for_application(0, &signals);
      client_ = next_caller();
      if (!client_) client_ = std::move(found);
      return client_.has_value();
    });
  }
  application_ = client_->greeting();
  successors_.emplace(*client_, signals);
  listener_in(client_->endpoint().path.parent_path());
  publish();
  print_aside("Searching in " + client_->title() + ".\n");
}

LiveLink::~LiveLink() {
  listeners_.clear();
  if (!client_) return;
  // Closing would do, but this returns only when the application is clean.
  try {
    client_->call({ipc::Request::Kind::Try}, Client::Clock::now() + std::chrono::seconds(3));
  } catch (const std::exception&) {
    return;
  }
}

const ipc::Listener& LiveLink::listener_in(const Path& folder) {
  for (const ipc::Listener& listener : listeners_) {
    if (listener.path().parent_path() == folder) return listener;
  }
  return listeners_.emplace_back(ipc::Role::Search, std::vector{folder});
}

void LiveLink::publish() const {
  for (const ipc::Listener& listener : listeners_) {
    const ipc::Trial trial{application_.exe, rules_, may_dump_ ? listener.path().filename() : ""};
    write_file(ipc::trial_file(listener.path()), ipc::encoded(trial));
  }
}

std::vector<Path> LiveLink::dumps() const {
  std::vector<Path> folders;
  for (const ipc::Listener& listener : listeners_)
    folders.push_back(ipc::trial_dump(listener.path()));
  return folders;
}

// An application greets a search only if it takes its trial.
std::optional<Client> LiveLink::next_caller() const {
  for (const ipc::Listener& listener : listeners_) {
    while (std::optional<ipc::Connection> connection = listener.accept()) {
      Client caller({listener.path(), 0, std::move(*connection)}, &signals_);
      if (caller.await_greeting(Client::Clock::now() + std::chrono::seconds(5))) return caller;
    }
  }
  return std::nullopt;
}

void LiveLink::try_rules(const std::string& rules, bool may_dump,
                         const std::function<void()>& before_waiting) {
  // One that started with the search has had the first trial, which has no rules, from the start.
  const bool is_under_way = std::exchange(is_first_trial_, false) && rules.empty();
  if (is_under_way && !has_run_throughout_) return watch();
  rules_ = rules;
  may_dump_ = may_dump;
  publish();
  // Those that have called by now may have read the last trial.
  for (notice_end(); std::optional<Client> caller = next_caller(); notice_end()) {
    if (!client_) attach(std::move(*caller));
  }
  has_ended_ = has_crashed_ = false;
  if (client_) return send_trial();
  print_aside("  Start " + printable(application_.exe) + " again; the search then goes on.\n");
  before_waiting();
  wait_until([&] {
    watch();
    return client_ || has_ended_;
  });
}

void LiveLink::watch() {
  notice_end();
  std::optional<Client> found = client_ ? std::nullopt : successors_->look();
  // A second copy of the application drops the trial when its call is dropped.
  while (std::optional<Client> caller = next_caller()) {
    notice_end();
    if (client_) continue;
    attach(std::move(*caller));
    found.reset();
  }
  if (found) {
    attach(std::move(*found));
    send_trial();
  }
  notice_end();
}

void LiveLink::attach(Client client) {
  client_ = std::move(client);
  print_aside("\n  " + client_->title() + " is back.\n");
}

void LiveLink::send_trial() {
  const bool dumps = may_dump_ && options_.hunts_crash;
  const ipc::Listener& listener = listener_in(client_->endpoint().path.parent_path());
  const ipc::Trial trial{"", rules_, dumps ? listener.path().filename() : ""};
  try {
    live::print_shortfalls(client_->call({.kind = ipc::Request::Kind::Try, .trial = trial}), false);
  } catch (const live::Gone&) {
    notice_end();
  }
}

void LiveLink::notice_end() {
  const Client::State state = client_ ? client_->state() : Client::State::Running;
  if (state == Client::State::Running) return;
  const bool is_crash = state == Client::State::Crashed;
  print_aside("\n  " + client_->title() +
              (is_crash ? " has crashed or was killed. If that is the fault, the answer is no.\n"
                        : " has quit. The search goes on when it is back.\n"));
  client_.reset();
  has_run_throughout_ = false;
  has_ended_ = true;
  has_crashed_ |= is_crash;
}

void LiveLink::wait_until(const std::function<bool()>& is_over) const {
  const auto start = Client::Clock::now();
  for (; !is_over(); signals_.wait(std::chrono::milliseconds(50))) {
    const std::chrono::duration<double> waited = Client::Clock::now() - start;
    if (options_.timeout != 0 && waited.count() > options_.timeout) {
      throw std::runtime_error("no live application started within the --timeout");
    }
  }
}

}  // namespace shadermend::find
