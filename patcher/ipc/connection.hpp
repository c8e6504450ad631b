// Whole messages over a Unix socket. Nothing here waits, or raises a signal.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shadermend::ipc {

// Starts each message. Its last letter is the protocol's version.
inline constexpr std::string_view kProtocolMark = "smL1";
// To the application, and from it.
inline constexpr std::size_t kMaxRequestBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxReplyBytes = std::size_t{256} << 20;

// Owns a descriptor, or none if that is negative.
class Socket {
 public:
  explicit Socket(int descriptor = -1) noexcept;
  ~Socket();
  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;

  int descriptor() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

  // From now on a forked child closes every Socket, and must then leave the objects alone. Else a
  // child that outlives the application would make it seem alive.
  static void close_all_in_children();

 private:
  int descriptor_;
};

class Connection {
 public:
  enum class State : std::uint8_t { Open, Closed, Garbled };

  // It is closed from the start unless the peer is this user.
  explicit Connection(Socket socket);

  int descriptor() const { return socket_.descriptor(); }
  State state() const { return state_; }
  bool is_open() const { return state_ == State::Open; }
  // As this process sees it; 0 if it is in a PID namespace that this one cannot see into.
  pid_t peer() const { return peer_; }

  // flush() goes on with what does not fit at once.
  void send(std::string_view message);
  void flush();
  bool has_output() const { return !output_.empty(); }

  // Nothing until a whole message has come. One above `max_bytes` counts as garbled.
  std::optional<std::string> receive(std::size_t max_bytes);
  std::size_t bytes_held() const { return input_.size(); }
  void close(State state = State::Closed);

 private:
  bool read_up_to(std::size_t size);

  Socket socket_;
  State state_ = State::Open;
  pid_t peer_ = 0;
  std::string input_;
  std::string output_;
  std::size_t sent_ = 0;
};

}  // namespace shadermend::ipc
