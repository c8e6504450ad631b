#include "find/process_tree.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <utility>

namespace shadermend::find {
namespace {

using namespace std::chrono_literals;

// A process that is not this one's child ends without a signal.
constexpr auto kLongestPause = 200ms;
constexpr auto kTimeToEnd = 2s;

std::vector<std::string> environment_with(const Variables& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) {
    if (!value.empty()) entries.push_back(name + "=" + value);
  }
  return entries;
}

}  // namespace

std::string Ending::text() const {
  if (kind == Kind::Timeout) return "out of time";
  if (kind == Kind::Exit) return "exit status " + std::to_string(number);
  return "signal " + std::to_string(number) + ", " + ::strsignal(number);
}

ProcessTree::ProcessTree(std::vector<std::string> command, const Options& options,
                         const Signals& signals)
    : signals_(signals) {
  // Orphans come here, since a container's first process may never reap them.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  ::posix_spawnattr_setsigmask(&attributes, &signals.usual_mask());
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!options.output.empty()) {
    ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, options.output.c_str(),
                                       O_WRONLY | O_CREAT | O_APPEND, 0666);
  }
  ::posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  std::vector<std::string> environment = environment_with(options.variables);
  const int error = ::posix_spawnp(&leader_, command[0].c_str(), &files, &attributes,
                                   pointers_to(command).data(), pointers_to(environment).data());
  ::posix_spawn_file_actions_destroy(&files);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  }
  if (options.seconds > 0) {
    const std::chrono::duration<double> limit(options.seconds);
    deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);
  }
}

Ending ProcessTree::wait() {
  while (has_processes() && !ending_) {
    if (pause()) continue;
    end();
    return {Ending::Kind::Timeout};
  }
  return *ending_;
}

void ProcessTree::wait_for_the_rest() {
  while (has_processes() && pause()) {
  }
}

void ProcessTree::end() noexcept {
  if (leader_ == 0) return;
  for (const int number : {SIGTERM, SIGKILL}) {
    const Clock::time_point limit = Clock::now() + kTimeToEnd;
    // SIGKILL is repeated, for any process that was being started meanwhile.
    for (int next = number; signal_all(next) && Clock::now() < limit;) {
      if (next == SIGTERM) next = 0;
      std::this_thread::sleep_for(10ms);
    }
  }
  ::waitpid(std::exchange(leader_, 0), nullptr, WNOHANG);
}

// It stays a zombie until end(), so that no other session can get its number.
void ProcessTree::look_at_leader() {
  siginfo_t child{};
  ::waitid(P_PID, static_cast<id_t>(leader_), &child, WEXITED | WNOHANG | WNOWAIT);
  if (child.si_pid == 0) return;
  ending_ = {child.si_code == CLD_EXITED ? Ending::Kind::Exit : Ending::Kind::Signal,
             child.si_status};
}

// By session and not by group: `timeout` and shells with job control make groups of their own.
bool ProcessTree::signal_all(int number) {
  look_at_leader();
  bool any = !ending_;
  if (any) ::kill(leader_, number);
  DIR* const processes = ::opendir("/proc");
  if (processes == nullptr) return any;
  while (const dirent* entry = ::readdir(processes)) {
    const auto process = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (process <= 0 || process == leader_) continue;
    const bool is_member = ::getsid(process) == leader_;
    const bool has_ended = ::waitpid(process, nullptr, WNOHANG) > 0;
    // One that has just ended may have started another, which this scan has missed.
    if (is_member) any |= has_ended || ::kill(process, number) == 0;
  }
  ::closedir(processes);
  return any;
}

bool ProcessTree::pause() const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
  if (left <= 0ms) return false;
  signals_.wait(std::min(left, kLongestPause));
  return true;
}

}  // namespace shadermend::find
