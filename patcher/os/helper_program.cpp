#include "os/helper_program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <optional>
#include <system_error>

#include "base/text.hpp"
#include "os/exit_status.hpp"
#include "os/process.hpp"
#include "os/user_variables.hpp"

namespace shadermend {
namespace {

constexpr std::uint32_t kMostMessageBytes = std::uint32_t{128} << 20;
constexpr int kHelperIdleSeconds = 30;

// Calls `move` until `size` bytes have gone through. False at the socket's end, or after that many
// seconds in which none did.
template <class Move>
bool transfer_all(int socket, short event, std::size_t size, int seconds, Move move) {
  for (std::size_t done = 0; done < size;) {
    pollfd waiting{socket, event, 0};
    if (::poll(&waiting, 1, seconds * 1000) == 0) return false;
    const ssize_t moved = move(done);
    if (moved == 0 || (moved < 0 && errno != EINTR && errno != EAGAIN)) return false;
    if (moved > 0) done += static_cast<std::size_t>(moved);
  }
  return true;
}

// A message is its size in 32 bits, and its bytes.
bool send_message(int socket, std::string_view message, int seconds) {
  const auto send = [&](const char* bytes, std::size_t size) {
    return transfer_all(socket, POLLOUT, size, seconds, [&](std::size_t done) {
      return ::send(socket, bytes + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    });
  };
  const auto size = static_cast<std::uint32_t>(message.size());
  return send(reinterpret_cast<const char*>(&size), sizeof size) && send(message.data(), size);
}

std::optional<std::string> receive_message(int socket, int seconds) {
  const auto receive = [&](char* bytes, std::size_t size) {
    return transfer_all(socket, POLLIN, size, seconds, [&](std::size_t done) {
      return ::recv(socket, bytes + done, size - done, MSG_DONTWAIT);
    });
  };
  std::uint32_t size = 0;
  if (!receive(reinterpret_cast<char*>(&size), sizeof size) || size > kMostMessageBytes) return {};
  std::string message(size, '\0');
  if (!receive(message.data(), size)) return {};
  return message;
}

// The kernel's name for the file has no links in it, and holds after a change of folder.
Path file_of_this_code() {
  const auto address = reinterpret_cast<std::uintptr_t>(&file_of_this_code);
  const std::string maps = read_file("/proc/self/maps", std::size_t{256} << 20);
  for (const std::string_view line : split(maps, "\n")) {
    const std::vector<std::string_view> range = split(line.substr(0, line.find(' ')), "-");
    if (range.size() == 2 && parse_unsigned(range[0], 16) <= address &&
        parse_unsigned(range[1], 16) > address && line.find('/') != line.npos) {
      return line.substr(line.find('/'));
    }
  }
  throw FileError("/proc/self/maps", "it does not say where shadermend is");
}

// Nothing else, so that no overlay is preloaded into the helper.
std::vector<std::string> helper_variables() {
  std::vector<std::string> variables;
  for (const auto each : {UserVariable::Home, UserVariable::CacheHome, UserVariable::LibraryPath}) {
    const std::string value = user_variable(each);
    if (!value.empty()) variables.push_back(name_of(each) + ("=" + value));
  }
  return variables;
}

// Returns an error's number, or 0.
int spawn_helper(const Path& program, int socket) {
  std::vector<std::string> arguments{program};
  std::vector<std::string> variables = helper_variables();
  const std::vector<char*> argument_pointers = pointers_to(arguments);
  const std::vector<char*> variable_pointers = pointers_to(variables);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int error = ::posix_spawn(&id, program.c_str(), &files, &attributes,
                                  argument_pointers.data(), variable_pointers.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  // It ends at once, and leaves a copy of itself to serve. The application may reap it first.
  while (error == 0 && ::waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
  return error;
}

// A game's devices and locks must not stay open after it has closed them.
void close_inherited_files() {
  for (const Path& entry : list_folder("/proc/self/fd")) {
    const std::uint64_t descriptor = parse_unsigned(entry.filename().native(), 10).value_or(0);
    if (descriptor > STDERR_FILENO) ::close(static_cast<int>(descriptor));
  }
}

}  // namespace

Path helper_folder() {
  Path prefix = file_of_this_code().parent_path().parent_path();
  // Debian has libraries in folders such as lib/x86_64-linux-gnu.
  if (prefix.filename() == "lib" && !std::filesystem::exists(prefix / "libexec")) {
    prefix = prefix.parent_path();
  }
  return prefix / "libexec/shadermend";
}

HelperProgram::~HelperProgram() {
  for (const int socket : idle_) ::close(socket);
}

int HelperProgram::take_idle() {
  const std::lock_guard lock(mutex_);
  // After a fork, the helpers are the parent's.
  if (const int self = ::getpid(); owner_ != self) {
    owner_ = self;
    idle_.clear();
  }
  if (idle_.empty()) return -1;
  const int socket = idle_.back();
  idle_.pop_back();
  return socket;
}

int HelperProgram::start() const {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw FileError(program_, last_error_text());
  }
  const int error = spawn_helper(program_, ends[1]);
  ::close(ends[1]);
  if (error == 0) return ends[0];
  ::close(ends[0]);
  throw FileError(program_, std::generic_category().message(error));
}

std::string HelperProgram::ask(std::string_view request, int seconds) {
  for (;;) {
    const int idle = take_idle();
    const int socket = idle >= 0 ? idle : start();
    std::optional<std::string> answer;
    if (send_message(socket, request, seconds)) answer = receive_message(socket, seconds);
    if (answer) {
      const std::lock_guard lock(mutex_);
      idle_.push_back(socket);
      return *std::move(answer);
    }
    pollfd state{socket, 0, 0};
    const bool has_ended = ::poll(&state, 1, 0) > 0;
    ::close(socket);
    // One that was idle may just have grown tired of waiting.
    if (idle < 0 || !has_ended) {
      throw FileError(program_, has_ended ? "it ended without an answer" : "it gave no answer");
    }
  }
}

int serve_requests(const std::function<std::string(std::string_view)>& answer) {
  struct stat input {};
  if (::fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    write_all(STDERR_FILENO, "This program is a part of shadermend, which starts it.\n");
    return kExitUsage;
  }
  if (::fork() != 0) ::_exit(0);
  close_inherited_files();
  while (const auto request = receive_message(STDIN_FILENO, kHelperIdleSeconds)) {
    if (!send_message(STDIN_FILENO, answer(*request), kHelperIdleSeconds)) break;
  }
  return kExitSuccess;
}

}  // namespace shadermend
