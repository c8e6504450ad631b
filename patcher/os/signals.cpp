#include "os/signals.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <system_error>

#include "os/child_process.hpp"

namespace shadermend {

Signals::Signals() {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&awaited, number);
  struct sigaction on_hangup {};
  ::sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&awaited, SIGHUP);  // As under nohup.
  descriptor_ = ::signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK);
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
  ::sigprocmask(SIG_BLOCK, &awaited, &usual_mask_);
}

Signals::~Signals() {
  ::close(descriptor_);
  ::sigprocmask(SIG_SETMASK, &usual_mask_, nullptr);
}

bool Signals::wait(std::chrono::milliseconds time, int input) const {
  pollfd sources[] = {{descriptor_, POLLIN, 0}, {input, POLLIN, 0}};
  ::poll(sources, 2, static_cast<int>(time.count()));
  for (signalfd_siginfo arrived{}; ::read(descriptor_, &arrived, sizeof arrived) > 0;) {
    if (arrived.ssi_signo == SIGCHLD) continue;
    throw Stopped("Interrupted", kStatusAfterSignal + static_cast<int>(arrived.ssi_signo));
  }
  return sources[1].revents != 0;
}

}  // namespace shadermend
