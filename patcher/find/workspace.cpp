#include "find/workspace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "base/text.hpp"
#include "os/last_lines.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::find {

namespace fs = std::filesystem;

Workspace::Workspace(const Path& parent, std::uint64_t identity)
    : folder_(fs::absolute(parent) / hash_text(identity)) {
  create_folder(empty_folder());
  lock_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) throw FileError(folder_, last_error_text());
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(lock_);
    throw FileError(parent, "the same search is running already");
  }
}

Workspace::~Workspace() {
  std::error_code error;
  if (!fs::exists(journal(), error) && !error) {
    fs::remove_all(folder_, error);
    ::rmdir(folder_.parent_path().c_str());  // Unless it holds another search.
  }
  ::close(lock_);
}

std::string Workspace::last_output() const {
  const std::vector<std::string> lines = last_lines(output());
  std::string text = lines.empty() ? "" : "The last run printed:\n";
  for (const std::string& line : lines) text += "  " + printable(line) + "\n";
  return text;
}

void Workspace::require_space() const {
  // A block, which is what a line more in a log can take.
  write_file(folder_ / "space", std::string(4096, ' '));
  fs::remove(folder_ / "space");
}

void Workspace::clear() const {
  fs::remove(journal());
  fs::remove_all(dump());
}

}  // namespace shadermend::find
