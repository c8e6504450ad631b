#include "os/isolated.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace shadermend {
namespace {

void lower_limit(decltype(RLIMIT_AS) resource, std::uint64_t most) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit.rlim_cur = static_cast<rlim_t>(std::min<std::uint64_t>(limit.rlim_cur, most));
  ::setrlimit(resource, &limit);
}

// Sanitizers and emulators reserve far more than any fixed limit would allow.
std::uint64_t address_space_in_use() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

void send_in_pieces(const Worker& self, std::string_view text) {
  self.send(text.size());
  for (std::size_t at = 0; at < text.size(); at += Worker::kLongestText) {
    self.send_text(text.substr(at, Worker::kLongestText));
  }
}

}  // namespace

Isolated::Isolated(const std::function<std::string()>& work, unsigned seconds)
    : seconds_(seconds), worker_([&](const Worker& self) {
        lower_limit(RLIMIT_CPU, seconds);
        lower_limit(RLIMIT_AS, address_space_in_use() + (std::uint64_t{4} << 30));
        send_in_pieces(self, work());
      }) {}

std::string Isolated::result() {
  // The limit on processor time ends it first, unless the machine is very busy.
  const double patience = 10.0 * seconds_;
  std::size_t size = 0;
  std::string result;
  Worker::Arrival arrival = worker_.receive(size, patience);
  for (std::string part; arrival == Worker::Arrival::Message; result += part) {
    if (result.size() == size) return result;
    arrival = worker_.receive_text(part, patience);
  }
  const Ending ending = worker_.end();
  const int signal = ending.kind == Ending::Kind::Signal ? ending.number : 0;
  if (arrival == Worker::Arrival::TimedOut || signal == SIGXCPU) {
    throw Crashed("it took more than " + std::to_string(seconds_) + " seconds", signal == SIGXCPU);
  }
  constexpr int kFaults[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
  throw Crashed(ending.text(), std::ranges::count(kFaults, signal) != 0);
}

}  // namespace shadermend
