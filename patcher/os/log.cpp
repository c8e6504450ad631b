#include "os/log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/spelling.hpp"
#include "os/files.hpp"
#include "os/home.hpp"
#include "os/log_target.hpp"

namespace shadermend {

std::optional<LogLevel> log_level_named(std::string_view name) {
  for (std::size_t level = 0; level < kLogLevelNames.size(); ++level) {
    if (same_ignoring_case(trimmed(name), kLogLevelNames[level])) {
      return static_cast<LogLevel>(level);
    }
  }
  return std::nullopt;
}

Log::Log(LogLevel level, const std::filesystem::path& file, Listener listener)
    : level_(level), descriptor_(-1), listener_(std::move(listener)) {
  if (file.empty() || level == LogLevel::Off) return;
  if (log_would_spoil(file)) {
    warn("not adding the log to " + file.string() + ", since that is a rule file or a shader");
    return;
  }
  descriptor_ =
      ::open(with_home(file.native()).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    const std::string cause = last_error_text();
    warn("cannot open the log file " + file.string() + ": " + cause);
  }
}

Log::~Log() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void Log::write(LogLevel level, std::string_view message) const noexcept {
  if (level == LogLevel::Off || !enabled(level)) return;
  const int descriptor = descriptor_ < 0 ? STDERR_FILENO : descriptor_;
  try {
    std::string line = level == LogLevel::Warn ? "shadermend: warning: " : "shadermend: ";
    line += printable(message);
    // One call, so that the lines of several threads and processes do not mix.
    write_all_without_signal(descriptor, line + '\n');
    if (listener_) listener_(level, line);
  } catch (...) {
    write_all_without_signal(descriptor, "shadermend: warning: out of memory while logging\n");
  }
}

}  // namespace shadermend
