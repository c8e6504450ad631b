#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace shadermend {

enum class LogLevel : std::uint8_t { Off, Warn, Info, Debug };
// Indexed by LogLevel.
inline constexpr std::array<std::string_view, 4> kLogLevelNames{"off", "warn", "info", "debug"};
std::optional<LogLevel> log_level_named(std::string_view name);

// Writes whole lines that start "shadermend:". Safe from any thread, and never throws.
class Log {
 public:
  using Listener = std::function<void(LogLevel, const std::string& line)>;

  // Appends to `file`, or to standard error if it is empty or cannot be opened.
  explicit Log(LogLevel level, const std::filesystem::path& file = {}, Listener listener = {});
  ~Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  bool enabled(LogLevel level) const { return level <= level_; }
  // The message is made printable, so text from a shader cannot forge a line.
  void write(LogLevel level, std::string_view message) const noexcept;
  void warn(std::string_view message) const noexcept { write(LogLevel::Warn, message); }
  void info(std::string_view message) const noexcept { write(LogLevel::Info, message); }
  void debug(std::string_view message) const noexcept { write(LogLevel::Debug, message); }

 private:
  LogLevel level_;
  int descriptor_;
  Listener listener_;
};

}  // namespace shadermend
