#include "os/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

namespace shadermend {
namespace {

using namespace std::chrono_literals;

// A process that is not this one's child ends without a signal.
constexpr auto kLongestPause = 200ms;
constexpr auto kTimeToEnd = 2s;
// What a daemon may use and still be idle: ticks are hundredths of a second.
constexpr std::uint64_t kIdleTicks = 5;

std::vector<ProcessInfo> adopt_orphans() {
  // A process whose parent has exited then stays a descendant of this one.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  return descendants();
}

bool has_layer(const ProcessInfo& process) { return has_mapped(process, "libVkLayer_shadermend"); }

}  // namespace

ProcessTree::ProcessTree(std::vector<std::string> command, const Options& options,
                         const Signals& signals)
    : signals_(signals),
      earlier_(adopt_orphans()),
      command_(std::move(command),
               {.variables = options.variables, .errors = options.output, .prepare = [&] {
                  ::sigprocmask(SIG_SETMASK, &signals.usual_mask(), nullptr);
                }}) {
  if (options.seconds > 0) {
    const std::chrono::duration<double> limit(options.seconds);
    deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);
  }
}

Ending ProcessTree::wait() {
  for (;;) {
    if (const std::optional<Ending> ending = command_.ending()) return *ending;
    if (!pause()) break;
    // A launcher may be waiting for an orphan's process id to disappear.
    siginfo_t child{};
    ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT);
    if (child.si_pid != 0) running();
  }
  end();
  return {Ending::Kind::Timeout};
}

bool ProcessTree::uses_layer() { return std::ranges::any_of(running(), has_layer); }

bool ProcessTree::wait_for_the_rest(const std::function<bool()>& has_started,
                                    std::chrono::milliseconds idle_time) {
  Clock::time_point idle_since = Clock::now();
  std::uint64_t ticks_then = 0;
  for (std::vector<ProcessInfo> rest; !(rest = running()).empty();) {
    std::uint64_t ticks = 0;
    for (const ProcessInfo& process : rest) ticks += process.cpu_ticks;
    const bool is_busy = ticks < ticks_then || ticks > ticks_then + kIdleTicks;
    const auto is_application = [&](const ProcessInfo& process) {
      return process.session == command_.id() || has_layer(process);
    };
    if (is_busy || !has_started || !has_started() || std::ranges::any_of(rest, is_application)) {
      idle_since = Clock::now();
      ticks_then = ticks;
    } else if (Clock::now() - idle_since >= idle_time) {
      break;
    }
    if (!pause()) return false;
  }
  return true;
}

void ProcessTree::end() noexcept try {
  for (const int number : {SIGTERM, SIGKILL}) {
    const Clock::time_point limit = Clock::now() + kTimeToEnd;
    std::set<pid_t> told;
    for (std::vector<ProcessInfo> rest; !(rest = running()).empty() && Clock::now() < limit;) {
      for (const ProcessInfo& process : rest) {
        if (told.insert(process.id).second) ::kill(process.id, number);
      }
      std::this_thread::sleep_for(10ms);
    }
  }
  has_ended_ = true;
} catch (const std::exception&) {
  command_.kill();  // There was no memory to list the others.
}

// No process can join a session, so one in an earlier session comes from an earlier process.
bool ProcessTree::ran_before(const ProcessInfo& process) const {
  if (process.session == command_.id()) return false;
  return process.session == ::getsid(0) ||
         std::ranges::any_of(earlier_, [&](const ProcessInfo& earlier) {
           return process.session == earlier.session ||
                  (process.id == earlier.id && process.started == earlier.started);
         });
}

std::vector<ProcessInfo> ProcessTree::running() {
  std::vector<ProcessInfo> members;
  // One that has just ended may have started another, which the scan has missed.
  for (bool scan_again = !has_ended_; scan_again && members.empty();) {
    scan_again = false;
    std::set<pid_t> parents{::getpid()};
    for (const ProcessInfo& process : descendants()) {
      if (process.is_zombie && process.parent == ::getpid()) {
        const bool is_command = process.id == command_.id();
        if (is_command && !command_.ending()) continue;
        scan_again |= ::waitpid(process.id, nullptr, WNOHANG) > 0 || is_command;
      }
      if (!parents.contains(process.parent) || ran_before(process)) continue;
      parents.insert(process.id);
      if (!process.is_zombie && !is_wine_service(process)) members.push_back(process);
    }
  }
  return members;
}

bool ProcessTree::pause() const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
  if (left <= 0ms) return false;
  signals_.wait(std::min(left, kLongestPause));
  return true;
}

}  // namespace shadermend
