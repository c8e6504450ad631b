#include "live/sweeper.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "ipc/endpoint.hpp"

namespace shadermend::live {
namespace {

// It holds nothing open that the launcher may wait for, and what ends the application spares it.
void sweep_after(int process) try {
  ::setsid();
  std::signal(SIGTERM, SIG_IGN);
  if (::dup2(process, 0) < 0 || ::chdir("/") != 0) return;
  for (const Path& open : list_folder("/proc/self/fd")) {
    if (const int descriptor = std::stoi(open.filename()); descriptor != 0) ::close(descriptor);
  }
  pollfd ending{0, POLLIN, 0};
  while (::poll(&ending, 1, -1) < 0 && errno == EINTR) {
  }
  const auto sweep = [] { return ipc::call_all(ipc::Role::Application, ipc::own_folders()); };
  if (sweep().found.empty()) return;
  // That may have been a launcher, whose application is ending too.
  ::sleep(1);
  sweep();
} catch (const std::exception&) {
  return;
}

}  // namespace

void start_sweeper() {
  const auto process = static_cast<int>(::syscall(SYS_pidfd_open, ::getpid(), 0));
  if (process < 0) return;
  const pid_t child = ::fork();
  if (child == 0) {
    if (::fork() == 0) sweep_after(process);
    ::_exit(0);
  }
  if (child > 0) ::waitpid(child, nullptr, 0);
  ::close(process);
}

}  // namespace shadermend::live
