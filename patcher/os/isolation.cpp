#include "os/isolation.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <system_error>

namespace shadermend::probe {
namespace {

void prepare_child() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is an ordinary result here, and a driver's core file is large.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // What a driver prints must not end up in the report.
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

}  // namespace

Child::Child(const std::function<void(const Child&)>& work) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a child process");
  }
  std::fflush(nullptr);
  process_ = fork();
  const int fork_error = errno;
  socket_ = ends[process_ == 0 ? 1 : 0];
  close(ends[process_ == 0 ? 0 : 1]);
  if (process_ < 0) {
    close(socket_);
    throw std::system_error(fork_error, std::generic_category(), "cannot start a child process");
  }
  if (process_ > 0) return;

  prepare_child();
  try {
    work(*this);
  } catch (...) {
    _exit(1);  // It must never unwind into the parent's code.
  }
  _exit(0);
}

Child::~Child() {
  if (process_ > 0) end();
  close(socket_);
}

void Child::send_bytes(const void* data, std::size_t size) const {
  while (::send(socket_, data, size, MSG_NOSIGNAL) < 0) {
    if (errno != EINTR) _exit(1);
  }
}

Child::Arrival Child::receive_bytes(void* data, std::size_t size, double seconds) {
  pollfd waiting{socket_, POLLIN, 0};
  int ready = 0;
  do {
    ready = poll(&waiting, 1, static_cast<int>(std::ceil(seconds * 1000)));
  } while (ready < 0 && errno == EINTR);
  if (ready == 0) return Arrival::TimedOut;
  return recv(socket_, data, size, 0) == static_cast<ssize_t>(size) ? Arrival::Message
                                                                    : Arrival::Died;
}

std::string Child::end() {
  kill(process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = -1;
  if (WIFEXITED(status)) return "exit status " + std::to_string(WEXITSTATUS(status));
  return "signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) + ")";
}

}  // namespace shadermend::probe
