// A search's hold on a live application, through its crashes and restarts.
#pragma once

#include <functional>
#include <list>

#include "live/successors.hpp"

namespace shadermend::find {

// A trial holds only while the connection that brought it is open, so the application is left clean
// however the search ends. One that starts calls the search, and reads the trial from a file,
// before it creates any pipeline.
class LiveLink {
 public:
  struct Options {
    unsigned pid = 0;
    double timeout = 0;  // For an application to start; 0 for no limit.
    bool hunts_crash = false;
  };

  // Waits until there is an application. Throws as live::look_for_application() does, and Stopped.
  LiveLink(const Options& options, const Signals& signals);
  ~LiveLink();
  LiveLink(const LiveLink&) = delete;
  LiveLink& operator=(const LiveLink&) = delete;

  const ipc::Greeting& application() const { return application_; }
  // It ran before the search did, and still does.
  bool has_run_throughout() const { return has_run_throughout_; }
  // Null while it is down.
  live::Client* client() { return client_ ? &*client_ : nullptr; }

  // Returns when they are in force, or were as the application ended. `before_waiting` is called if
  // it is down. If it `may_dump`, an application that starts saves its shaders in dumps(), and so
  // does a running one in the hunt for a crash.
  void try_rules(const std::string& rules, bool may_dump,
                 const std::function<void()>& before_waiting);
  // Notices that the application has ended, or is back.
  void watch();
  // Both are about the time since try_rules() put its rules in force.
  bool has_ended() const { return has_ended_; }
  bool has_crashed() const { return has_crashed_; }
  std::vector<Path> dumps() const;

 private:
  const ipc::Listener& listener_in(const Path& folder);
  void publish() const;
  std::optional<live::Client> next_caller() const;
  void attach(live::Client client);
  void send_trial();
  void notice_end();
  void wait_until(const std::function<bool()>& is_over) const;

  Options options_;
  const Signals& signals_;
  std::list<ipc::Listener> listeners_;
  std::optional<live::Client> client_;
  std::optional<live::Successors> successors_;
  ipc::Greeting application_;
  std::string rules_;
  bool may_dump_ = true;
  bool is_first_trial_ = true;
  bool has_run_throughout_ = false;
  bool has_ended_ = false;
  bool has_crashed_ = false;
};

}  // namespace shadermend::find
