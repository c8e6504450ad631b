// A child process that the driver may crash or hang without taking this one with it.
#pragma once

#include <array>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "os/child_process.hpp"

namespace shadermend {

// The calling process must have no other threads, and so must not have loaded a driver.
class Worker {
 public:
  enum class Arrival : std::uint8_t { Message, Died, TimedOut };

  // Runs `work` in a new process, which ends when it returns.
  explicit Worker(const std::function<void(const Worker&)>& work);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Each end sends to the other. A text must not be empty, nor longer than kLongestText. What is
  // sent to a dead child is lost. A negative time has no end.
  static constexpr std::size_t kLongestText = 32768;
  void send_text(std::string_view text) const;
  Arrival receive_text(std::string& text, double seconds) const;

  // Both ends must agree on the order of the messages' types.
  template <class Message>
  void send(const Message& message) const {
    static_assert(std::is_trivially_copyable_v<Message>);
    send_text({reinterpret_cast<const char*>(&message), sizeof message});
  }
  template <class Message>
  Arrival receive(Message& message, double seconds) const {
    std::string bytes;
    const Arrival arrival = receive_text(bytes, seconds);
    if (arrival != Arrival::Message) return arrival;
    if (bytes.size() != sizeof message) return Arrival::Died;
    std::memcpy(static_cast<void*>(&message), bytes.data(), sizeof message);
    return arrival;
  }

  // For the parent: to wait for several, and to watch this one.
  int descriptor() const { return sockets_[0]; }
  pid_t id() const { return process_.id(); }

  // Kills it if it still runs, and says what ended it.
  Ending end() { return process_.kill(); }

 private:
  std::array<int, 2> sockets_;  // The parent's, and the child's.
  std::size_t own_end_ = 0;
  ChildProcess process_;
};

}  // namespace shadermend
