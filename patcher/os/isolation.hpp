// A child process that the driver may crash or hang without taking this one with it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <type_traits>

namespace shadermend::probe {

// The calling process must have no other threads, and so must not have loaded a driver.
class Child {
 public:
  enum class Arrival : std::uint8_t { Message, Died, TimedOut };

  // Runs `work` in a new process, which ends when it returns.
  explicit Child(const std::function<void(const Child&)>& work);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // In the child. Both ends must agree on the order of the messages' types.
  template <class Message>
  void send(const Message& message) const {
    static_assert(std::is_trivially_copyable_v<Message>);
    send_bytes(&message, sizeof message);
  }
  template <class Message>
  Arrival receive(Message& message, double seconds) {
    return receive_bytes(&message, sizeof message, seconds);
  }

  // Kills it if it still runs, and says what ended it: "signal 11 (Segmentation fault)".
  std::string end();

 private:
  void send_bytes(const void* data, std::size_t size) const;
  Arrival receive_bytes(void* data, std::size_t size, double seconds);

  pid_t process_ = -1;
  int socket_ = -1;
};

}  // namespace shadermend::probe
