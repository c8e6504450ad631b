#include "cli/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "cli/command.hpp"
#include "os/console.hpp"
#include "reduce/bug_report.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {

namespace fs = std::filesystem;

bool is_standard_output(const Path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

bool is_plain_file(const Path& path) {
  std::error_code ignored;
  return !path.empty() && !is_standard_output(path) && !fs::is_other(path, ignored);
}

void refuse_to_overwrite(const Path& output, const Path& input, const std::string& what) {
  std::error_code ignored;
  if (fs::is_regular_file(input, ignored) && fs::equivalent(input, output, ignored)) {
    throw UsageError(output.string() + ": the output would overwrite " + what +
                     "; --force allows that");
  }
}

void refuse_folder(const Path& output) {
  std::error_code ignored;
  if (output.native().ends_with('/') || fs::is_directory(output, ignored)) {
    throw FileError(output, "a folder; -o names the file to write");
  }
}

void refuse_read_only(const Path& output) {
  if (!is_standard_output(output) && is_read_only(output)) {
    throw FileError(output, "it is read-only; --force replaces it");
  }
}

void refuse_to_destroy(const Path& output, FileKind kind) {
  std::error_code ignored;
  if (is_standard_output(output) || !fs::is_regular_file(output, ignored)) return;
  refuse_read_only(output);
  if (fs::is_empty(output, ignored)) return;
  std::string start(1024, '\0');
  std::ifstream(output, std::ios::binary)
      .read(start.data(), static_cast<std::streamsize>(start.size()));
  const Word magic[] = {spv::MagicNumber, __builtin_bswap32(spv::MagicNumber)};
  const bool is_module =
      start.starts_with(bytes_of({magic, 1})) || start.starts_with(bytes_of({magic + 1, 1}));
  if (kind == FileKind::Module && !is_module) {
    throw FileError(output, "it is not a SPIR-V file; --force replaces it");
  }
  if (kind == FileKind::Report && start.find("<title>shadermend report</title>") == start.npos) {
    throw FileError(output, "it is not a report of shadermend's; --force replaces it");
  }
  if (kind == FileKind::BugReport && start.find(reduce::kBugReportMark) == start.npos) {
    throw FileError(output, "it is not a bug report of shadermend's; --force replaces it");
  }
  if (kind == FileKind::Findings && !start.starts_with(kFindingsHeading) &&
      !start.starts_with("{\n  \"findings\": [")) {
    throw FileError(output, "it does not hold findings of shadermend's; --force replaces it");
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
