// Where the sockets lie: in a folder that only this user can enter, and that Steam's container
// shares. It exists only while there is a socket in it.
#pragma once

#include <vector>

#include "ipc/connection.hpp"
#include "os/files.hpp"

namespace shadermend::ipc {

// Names the first folder to try, in case something changes HOME on the way to the application.
inline constexpr const char* kFolderVariable = "SHADERMEND_LIVE_FOLDER";

// A live application; `find --live`, which one that starts calls; and an open question.
enum class Role : std::uint8_t { Application, Search, Question };

// The folders in which this process can listen, the best first. They need not exist.
std::vector<Path> own_folders();
// Those, and the ones in the home folders of Flatpak applications.
std::vector<Path> all_folders();

// What a search keeps beside its socket. Both go with it.
Path trial_file(const Path& socket);
Path trial_dump(const Path& socket);

std::uint64_t random_id();

class Listener {
 public:
  // In the first of `folders` that will do. Throws FileError, about the first.
  Listener(Role role, const std::vector<Path>& folders);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  const Path& path() const { return path_; }
  // "folder: why", if the first would not do.
  const std::string& passed_over() const { return passed_over_; }
  int descriptor() const { return socket_.descriptor(); }
  // Nothing if no caller waits.
  std::optional<Connection> accept() const;
  // Takes the socket out of its folder, as the destructor does.
  void withdraw() const noexcept;

 private:
  bool listen_in(const Path& folder, const std::string& name);

  Path path_;
  std::string passed_over_;
  Socket socket_;
};

struct Endpoint {
  Path path;
  pid_t own_pid = 0;      // As it sees itself.
  Connection connection;  // Closed if too many callers are waiting for it.

  pid_t pid() const { return connection.peer() != 0 ? connection.peer() : own_pid; }
};

struct Endpoints {
  std::vector<Endpoint> found;
  std::vector<std::string> refused;  // "folder: why".
};

// Calls every listener of this role. Clears away what dead processes of any role have left.
Endpoints call_all(Role role, const std::vector<Path>& folders);

}  // namespace shadermend::ipc
