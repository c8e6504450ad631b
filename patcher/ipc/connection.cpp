#include "ipc/connection.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

namespace shadermend::ipc {
namespace {

constexpr std::size_t kHeaderBytes = kProtocolMark.size() + sizeof(std::uint32_t);

// Without a lock, which fork() could find held. 0 marks a free slot.
constinit std::array<std::atomic<std::uint64_t>, 64> open_sockets{};

// With the inode, since a number can have come to mean a file of the application's.
std::uint64_t tag_of(int descriptor) {
  struct stat status {};
  if (::fstat(descriptor, &status) != 0 || !S_ISSOCK(status.st_mode)) return 0;
  return std::uint64_t{status.st_ino} << 32 | static_cast<std::uint32_t>(descriptor);
}

void exchange_tag(std::uint64_t from, std::uint64_t to) {
  for (std::atomic<std::uint64_t>& slot : open_sockets) {
    if (std::uint64_t expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

void close_open_sockets() {
  for (std::atomic<std::uint64_t>& slot : open_sockets) {
    const std::uint64_t tag = slot.exchange(0);
    const auto descriptor = static_cast<int>(tag & 0xffffffff);
    if (tag != 0 && tag == tag_of(descriptor)) ::close(descriptor);
  }
}

}  // namespace

Socket::Socket(int descriptor) noexcept : descriptor_(descriptor) {
  if (descriptor_ >= 0) exchange_tag(0, tag_of(descriptor_));
}

Socket::~Socket() {
  const std::uint64_t tag = descriptor_ < 0 ? 0 : tag_of(descriptor_);
  if (tag == 0) return;
  exchange_tag(tag, 0);
  ::close(descriptor_);
}

Socket::Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

Socket& Socket::operator=(Socket&& other) noexcept {
  Socket taken(std::move(other));
  std::swap(descriptor_, taken.descriptor_);
  return *this;
}

void Socket::close_all_in_children() {
  static constinit std::atomic<bool> is_set = false;
  if (!is_set.exchange(true)) ::pthread_atfork(nullptr, nullptr, close_open_sockets);
}

Connection::Connection(Socket socket) : socket_(std::move(socket)) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != ::geteuid()) {
    close();
  }
  peer_ = peer.pid;
}

void Connection::send(std::string_view message) {
  const auto size = static_cast<std::uint32_t>(message.size());
  output_ += kProtocolMark;
  output_.append(reinterpret_cast<const char*>(&size), sizeof size);
  output_ += message;
  flush();
}

void Connection::flush() {
  while (is_open() && sent_ < output_.size()) {
    const ssize_t count = ::send(descriptor(), output_.data() + sent_, output_.size() - sent_,
                                 MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    // The peer has gone, which receive() reports after its last words.
    if (count < 0) break;
    sent_ += static_cast<std::size_t>(count);
  }
  std::string().swap(output_);
  sent_ = 0;
}

// The buffer grows only as bytes come, whatever a header promises.
bool Connection::read_up_to(std::size_t size) {
  std::array<char, 16384> piece;
  while (is_open() && input_.size() < size) {
    const ssize_t count = ::recv(descriptor(), piece.data(),
                                 std::min(piece.size(), size - input_.size()), MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    if (count > 0) {
      input_.append(piece.data(), static_cast<std::size_t>(count));
    } else {
      close();
    }
  }
  return is_open();
}

std::optional<std::string> Connection::receive(std::size_t max_bytes) {
  if (!read_up_to(kHeaderBytes)) return std::nullopt;
  std::uint32_t size = 0;
  std::memcpy(&size, input_.data() + kProtocolMark.size(), sizeof size);
  if (!input_.starts_with(kProtocolMark) || size > max_bytes) close(State::Garbled);
  if (!read_up_to(kHeaderBytes + size)) return std::nullopt;
  input_.erase(0, kHeaderBytes);
  return std::exchange(input_, {});
}

void Connection::close(State state) {
  state_ = state;
  socket_ = Socket();
  std::string().swap(input_);
  std::string().swap(output_);
}

}  // namespace shadermend::ipc
