#include "cli/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "os/console.hpp"
#include "os/replace_file.hpp"

namespace shadermend {

namespace fs = std::filesystem;

bool is_standard_output(const Path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void refuse_to_overwrite(const Path& output, const Path& input, const std::string& what) {
  std::error_code ignored;
  if (fs::is_regular_file(input, ignored) && fs::equivalent(input, output, ignored)) {
    throw UsageError(output.string() + ": the output would overwrite " + what);
  }
}

void refuse_folder(const Path& output) {
  std::error_code ignored;
  if (output.native().ends_with('/') || fs::is_directory(output, ignored)) {
    throw FileError(output, "a folder; -o names the file to write");
  }
}

void write_output(const Path& path, std::string_view bytes) {
  if (is_standard_output(path)) return print(bytes);
  refuse_folder(path);
  std::error_code error;
  if (fs::is_other(path, error)) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const bool written = descriptor >= 0 && write_all(descriptor, bytes);
    const std::string cause = last_error_text();
    if (descriptor >= 0) ::close(descriptor);
    if (!written) throw FileError(path, cause);
  } else {
    replace_file(path, bytes);
  }
}

}  // namespace shadermend
