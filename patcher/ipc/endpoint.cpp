#include "ipc/endpoint.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>

#include "base/text.hpp"
#include "os/environment.hpp"

namespace shadermend::ipc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFolderName = ".shadermend-live";
// Indexed by Role. A socket is named ROLE-PID-RANDOM, since pids repeat between containers.
constexpr std::array<std::string_view, 3> kRoleNames{"application", "search", "question"};

// False if it is not there. Throws FileError unless it is this user's alone.
bool is_private_folder(const Path& folder) {
  struct stat status {};
  if (::lstat(folder.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR) return false;
    throw FileError(folder, last_error_text());
  }
  if (S_ISLNK(status.st_mode)) throw FileError(folder, "it is a link, not a folder");
  if (!S_ISDIR(status.st_mode)) throw FileError(folder, "it is not a folder");
  if (status.st_uid != ::geteuid()) throw FileError(folder, "it belongs to another user");
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw FileError(folder, "other users can reach it; its mode must be 700");
  }
  return true;
}

Socket new_socket() {
  return Socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

// bind() or connect(), which take only about a hundred bytes of a path. Returns errno, or 0.
int with_address(int (*call)(int, const sockaddr*, socklen_t), const Socket& socket,
                 const Path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string text = path;
  int folder = -1;
  if (text.size() >= sizeof address.sun_path) {
    folder = ::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return errno;
    text = "/proc/self/fd/" + std::to_string(folder) + "/" + path.filename().string();
  }
  text.copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* const general = reinterpret_cast<const sockaddr*>(&address);
  const int error = call(socket.descriptor(), general, sizeof address) == 0 ? 0 : errno;
  if (folder >= 0) ::close(folder);
  return error;
}

void remove_socket(const Path& socket) {
  std::error_code ignored;
  fs::remove(trial_file(socket), ignored);
  fs::remove_all(trial_dump(socket), ignored);
  fs::remove(socket, ignored);
  ::rmdir(socket.parent_path().c_str());  // Unless it holds another.
}

void call_in(const Path& folder, Role role, std::vector<Endpoint>& found) {
  std::error_code ignored;
  std::vector<Path> paths;
  try {
    paths = list_folder(folder);
  } catch (const FileError&) {
    if (fs::exists(folder, ignored)) throw;
  }
  for (const Path& path : paths) {
    const std::string name = path.filename();
    const std::vector<std::string_view> parts = split(name, "-");
    if (parts.size() != 3 || std::ranges::count(kRoleNames, parts[0]) == 0) continue;
    if (!fs::is_socket(fs::symlink_status(path, ignored))) {
      // An application can write to a search's dump just as the search removes it.
      const Path socket = folder / path.stem();
      if (path == trial_dump(socket) && !fs::exists(socket, ignored)) remove_socket(socket);
      continue;
    }
    Socket socket = new_socket();
    const int error = with_address(::connect, socket, path);
    if (error == ECONNREFUSED) remove_socket(path);
    if (parts[0] != kRoleNames[static_cast<std::size_t>(role)]) continue;
    const auto pid = static_cast<pid_t>(parse_unsigned(parts[1], 10).value_or(0));
    if (error == EAGAIN) found.push_back({path, pid, Connection(Socket())});
    if (error != 0) continue;
    if (Connection connection(std::move(socket)); connection.is_open()) {
      found.push_back({path, pid, std::move(connection)});
    }
  }
}

void add_folder(std::vector<Path>& folders, const Path& folder) {
  const Path plain = (folder / "").lexically_normal().parent_path();
  if (plain.is_absolute() && std::ranges::count(folders, plain) == 0) folders.push_back(plain);
}

}  // namespace

std::vector<Path> own_folders() {
  std::vector<Path> folders;
  add_folder(folders, variable(kFolderVariable));
  const Path home = variable("HOME");
  // A Flatpak shares nothing else with the system.
  if (const std::string flatpak = variable("FLATPAK_ID"); !flatpak.empty()) {
    add_folder(folders, home / ".var/app" / flatpak / kFolderName);
  }
  add_folder(folders, home / kFolderName);
  const Path temporary = variable("TMPDIR");
  add_folder(folders, (temporary.is_absolute() ? temporary : "/tmp") /
                          (kFolderName + ("-" + std::to_string(::geteuid()))));
  return folders;
}

std::vector<Path> all_folders() {
  std::vector<Path> folders = own_folders();
  std::error_code error;
  for (fs::directory_iterator entry(Path(variable("HOME")) / ".var/app", error), end;
       !error && entry != end; entry.increment(error)) {
    add_folder(folders, entry->path() / kFolderName);
  }
  return folders;
}

Path trial_file(const Path& socket) { return socket.string() + ".trial"; }
Path trial_dump(const Path& socket) { return socket.string() + ".dump"; }

std::uint64_t random_id() {
  std::random_device source("/dev/urandom");
  return std::uint64_t{source()} << 32 | source();
}

Listener::Listener(Role role, const std::vector<Path>& folders) {
  constexpr int kAttempts = 8;
  const std::string name = std::string(kRoleNames[static_cast<std::size_t>(role)]) + "-" +
                           std::to_string(::getpid()) + "-" + std::to_string(random_id() >> 24);
  std::exception_ptr first_failure;
  for (const Path& folder : folders) {
    try {
      for (int attempt = 0; attempt < kAttempts; ++attempt) {
        if (listen_in(folder, name)) return;
      }
      throw FileError(folder, "a socket cannot be made there");
    } catch (const FileError& error) {
      if (first_failure) continue;
      passed_over_ = error.what();
      first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

// False if another process removed the folder while it was empty.
bool Listener::listen_in(const Path& folder, const std::string& name) {
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw FileError(folder, last_error_text());
  }
  if (!is_private_folder(folder)) return false;
  // Under its own name, a socket that does not listen yet would be taken for a dead one.
  const Path hidden = folder / ("." + name);
  path_ = folder / name;
  socket_ = new_socket();
  int error = socket_ ? with_address(::bind, socket_, hidden) : errno;
  if (error == 0 &&
      (::chmod(hidden.c_str(), S_IRUSR | S_IWUSR) != 0 || ::listen(descriptor(), SOMAXCONN) != 0 ||
       ::rename(hidden.c_str(), path_.c_str()) != 0)) {
    error = errno;
  }
  if (error == 0) return true;
  remove_socket(hidden);
  if (error == ENOENT) return false;
  throw FileError(folder, std::generic_category().message(error));
}

Listener::~Listener() { withdraw(); }

void Listener::withdraw() const noexcept try {
  remove_socket(path_);
} catch (const std::bad_alloc&) {
  ::unlink(path_.c_str());
}

std::optional<Connection> Listener::accept() const {
  Socket socket(::accept4(descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) return std::nullopt;
  return Connection(std::move(socket));
}

Endpoints call_all(Role role, const std::vector<Path>& folders) {
  Endpoints endpoints;
  std::vector<Path> visited;
  for (const Path& folder : folders) {
    try {
      if (!is_private_folder(folder)) continue;
      // In a Flatpak, two paths can lead to one folder.
      const auto is_same = [&](const Path& other) {
        std::error_code ignored;
        return fs::equivalent(folder, other, ignored);
      };
      if (std::ranges::any_of(visited, is_same)) continue;
      visited.push_back(folder);
      call_in(folder, role, endpoints.found);
    } catch (const FileError& error) {
      endpoints.refused.emplace_back(error.what());
    }
  }
  return endpoints;
}

}  // namespace shadermend::ipc
