#include "find/workspace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/text.hpp"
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
  constexpr std::streamoff kMostBytes = 2000;
  constexpr std::size_t kMostLines = 10;
  std::ifstream file(output(), std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kMostBytes));
  const std::string end(std::istreambuf_iterator<char>(file), {});
  const std::vector<std::string_view> lines = split(end, "\r\n");
  std::string text = lines.empty() ? "" : "The last run printed:\n";
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kMostLines))) {
    text += "  " + printable(line) + "\n";
  }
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
