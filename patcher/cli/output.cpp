#include "cli/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "cli/console.hpp"

namespace shadermend {

bool is_standard_output(const Path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void write_output(const Path& path, std::string_view bytes) {
  if (is_standard_output(path)) return print(bytes);
  std::error_code error;
  if (std::filesystem::is_other(path, error)) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const bool written = descriptor >= 0 && write_all(descriptor, bytes);
    const std::string cause = last_error_text();
    if (descriptor >= 0) ::close(descriptor);
    if (!written) throw FileError(path, cause);
  } else if (std::filesystem::is_symlink(path, error)) {
    const Path real = std::filesystem::canonical(path, error);
    if (error) throw FileError(path, "a broken link: " + error.message());
    write_file(real, bytes);
  } else {
    create_folder(path.parent_path());
    write_file(path, bytes);
  }
}

}  // namespace shadermend
