#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/spelling.hpp"
#include "os/container.hpp"

namespace shadermend {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }

 private:
  int number_;
};

FileError too_large(const Path& path, std::size_t max_bytes) {
  return {path, "larger than the limit of " + std::to_string(max_bytes >> 20) + " MiB"};
}

}  // namespace

std::string last_error_text() { return std::generic_category().message(errno); }

bool write_all(int descriptor, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool write_all_without_signal(int descriptor, std::string_view bytes) noexcept {
  sigset_t deadly;
  sigemptyset(&deadly);
  sigaddset(&deadly, SIGPIPE);
  sigaddset(&deadly, SIGXFSZ);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &deadly, &before);
  const bool written = write_all(descriptor, bytes);
  const int error = errno;
  if (!written && (error == EPIPE || error == EFBIG)) {
    // Takes the one that this write raised.
    sigdelset(&deadly, error == EPIPE ? SIGXFSZ : SIGPIPE);
    const timespec now{};
    sigtimedwait(&deadly, nullptr, &now);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return written;
}

bool has_extension(const Path& path, std::string_view extension) {
  return same_ignoring_case(path.extension().native(), extension);
}

std::string read_file(const Path& path, std::size_t max_bytes) {
  const Descriptor file(::open(reachable(path).c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) throw FileError(path, last_error_text());
  if (static_cast<std::uint64_t>(status.st_size) > max_bytes) throw too_large(path, max_bytes);

  // The size is only a hint: a pipe has none.
  std::string bytes(static_cast<std::size_t>(status.st_size) + 1, '\0');
  for (std::size_t size = 0;;) {
    if (size == bytes.size()) bytes.resize(std::min(size * 2 + 4096, max_bytes + 1));
    const ssize_t got = ::read(file.get(), bytes.data() + size, bytes.size() - size);
    if (got < 0 && errno != EINTR) throw FileError(path, last_error_text());
    if (got > 0) size += static_cast<std::size_t>(got);
    if (size > max_bytes) throw too_large(path, max_bytes);
    if (got == 0) {
      bytes.resize(size);
      return bytes;
    }
  }
}

void write_file(const Path& path, std::string_view bytes) {
  // Thread ids repeat between containers that share a folder, and after a crash.
  Path temporary;
  int descriptor = -1;
  for (unsigned attempt = 0; descriptor < 0; ++attempt) {
    temporary = path.parent_path() / (".shadermend-" + std::to_string(::gettid()) + "-" +
                                      std::to_string(attempt) + ".tmp");
    descriptor = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno != EEXIST) throw FileError(path, last_error_text());
  }
  int error = write_all_without_signal(descriptor, bytes) ? 0 : errno;
  if (::close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0 && ::rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error == 0) return;
  ::unlink(temporary.c_str());
  throw FileError(path, std::generic_category().message(error));
}

void create_folder(const Path& path) {
  std::error_code error;
  if (!path.empty()) std::filesystem::create_directories(path, error);
  if (error) throw FileError(path, error.message());
}

std::vector<Path> list_folder(const Path& folder) {
  std::vector<Path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(reachable(folder), error), end;
       !error && entry != end; entry.increment(error)) {
    const Path name = entry->path().filename();
    if (!name.native().starts_with('.')) paths.push_back(folder / name);
  }
  if (error) throw FileError(folder, error.message());
  std::sort(paths.begin(), paths.end(),
            [](const Path& a, const Path& b) { return a.native() < b.native(); });
  return paths;
}

}  // namespace shadermend
