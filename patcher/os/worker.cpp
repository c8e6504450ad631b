#include "os/worker.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <system_error>

namespace shadermend {
namespace {

std::array<int, 2> connected_sockets() {
  std::array<int, 2> sockets{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a child process");
  }
  return sockets;
}

void prepare_child() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A crash is an ordinary result here, and a driver's core file is large.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // What a driver prints must not end up in the report.
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

}  // namespace

Worker::Worker(const std::function<void(const Worker&)>& work)
    : sockets_(connected_sockets()), process_([&] {
        ::close(sockets_[0]);
        own_end_ = 1;
        prepare_child();
        work(*this);
      }) {
  ::close(sockets_[1]);
}

Worker::~Worker() { ::close(sockets_[0]); }

void Worker::send_text(std::string_view text) const {
  while (::send(sockets_[own_end_], text.data(), text.size(), MSG_NOSIGNAL) < 0) {
    if (errno == EINTR) continue;
    if (own_end_ == 0) return;
    ::_exit(1);
  }
}

Worker::Arrival Worker::receive_text(std::string& text, double seconds) const {
  pollfd waiting{sockets_[own_end_], POLLIN, 0};
  int ready = 0;
  do {
    ready = ::poll(&waiting, 1, static_cast<int>(std::ceil(seconds * 1000)));
  } while (ready < 0 && errno == EINTR);
  if (ready == 0) return Arrival::TimedOut;
  const ssize_t size = ::recv(waiting.fd, nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (size <= 0) return Arrival::Died;
  text.resize(static_cast<std::size_t>(size));
  return ::recv(waiting.fd, text.data(), text.size(), 0) == size ? Arrival::Message : Arrival::Died;
}

}  // namespace shadermend
