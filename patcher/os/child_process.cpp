#include "os/child_process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <thread>

namespace shadermend {
namespace {

bool redirect(int stream, const Path& file, int flags) {
  const int opened = ::open(file.c_str(), flags, 0666);
  return opened == stream || (opened >= 0 && ::dup2(opened, stream) >= 0 && ::close(opened) == 0);
}

// Returns only on failure, with errno set.
void execute(char* const* arguments, const ChildProcess::Options& options) {
  constexpr int kAppend = O_WRONLY | O_CREAT | O_APPEND;
  ::setsid();
  set_variables(options.variables);
  if (options.prepare) options.prepare();
  if (redirect(STDIN_FILENO, options.input, O_RDONLY) &&
      (options.errors.empty() || redirect(STDERR_FILENO, options.errors, kAppend)) &&
      (options.output.empty() ? ::dup2(STDERR_FILENO, STDOUT_FILENO) >= 0
                              : redirect(STDOUT_FILENO, options.output, kAppend)) &&
      (options.folder.empty() || ::chdir(options.folder.c_str()) == 0)) {
    ::execvp(arguments[0], arguments);
  }
}

}  // namespace

std::string Ending::text() const {
  if (kind == Kind::Timeout) return "out of time";
  if (kind == Kind::Exit) return "exit status " + std::to_string(number);
  return "signal " + std::to_string(number) + " (" + ::strsignal(number) + ")";
}

ChildProcess::ChildProcess(const std::function<void()>& work) {
  std::fflush(nullptr);  // Or the copy might print it again.
  start(work);
}

ChildProcess::ChildProcess(std::vector<std::string> command, const Options& options) {
  const std::vector<char*> arguments = pointers_to(command);
  // The child sends errno through this pipe. A successful exec closes it.
  std::array<int, 2> ends{};
  int error = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno;
  if (error == 0) {
    try {
      start([&] {
        execute(arguments.data(), options);
        const int cause = errno;
        write_all(ends[1], {reinterpret_cast<const char*>(&cause), sizeof cause});
      });
    } catch (const std::system_error& failure) {
      error = failure.code().value();
    }
    ::close(ends[1]);
    while (::read(ends[0], &error, sizeof error) < 0 && errno == EINTR) {
    }
    ::close(ends[0]);
  }
  if (error == 0) return;
  if (id_ > 0) kill();
  throw std::system_error(error, std::generic_category(), "cannot run " + command.at(0));
}

void ChildProcess::start(const std::function<void()>& work) {
  // If it was inherited as ignored, children would leave no exit status.
  struct sigaction on_child {};
  ::sigaction(SIGCHLD, nullptr, &on_child);
  if (on_child.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
  id_ = ::fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id_ > 0) return;
  try {
    work();
  } catch (...) {
    ::_exit(1);  // It must never unwind into the parent's code.
  }
  ::_exit(0);
}

void ChildProcess::reap(int flags) {
  while (!ending_) {
    int status = 0;
    const pid_t reaped = ::waitpid(id_, &status, flags);
    if (reaped == 0) return;
    if (reaped > 0) {
      ending_ = WIFEXITED(status) ? Ending{Ending::Kind::Exit, WEXITSTATUS(status)}
                                  : Ending{Ending::Kind::Signal, WTERMSIG(status)};
    } else if (errno != EINTR) {
      ending_ = {Ending::Kind::Exit, EXIT_FAILURE};  // Something else has reaped it.
    }
  }
}

std::optional<Ending> ChildProcess::ending() {
  reap(WNOHANG);
  return ending_;
}

Ending ChildProcess::wait(double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (const std::optional<Ending> ended = ending()) return *ended;
    if (Clock::now() > deadline) break;
  }
  kill();
  return {Ending::Kind::Timeout};
}

Ending ChildProcess::kill() {
  if (!ending()) {
    ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
    reap(0);
  }
  return ending_.value_or(Ending{});
}

}  // namespace shadermend
