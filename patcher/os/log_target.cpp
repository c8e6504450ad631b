#include "os/log_target.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "os/home.hpp"

namespace shadermend {
namespace {

// A log may be long, and a rule file has its first rule near the top.
std::string start_of_file(const Path& file) {
  std::string start(std::size_t{64} << 10, '\0');
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return "";
  const ssize_t size = ::read(descriptor, start.data(), start.size());
  ::close(descriptor);
  start.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return start;
}

bool holds_rules_or_a_module(std::string_view start) {
  if (start.starts_with("\x03\x02\x23\x07") || start.starts_with("\x07\x23\x02\x03")) return true;
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  return std::ranges::any_of(split(start, "\n"), [](std::string_view line) {
    return trimmed(line).starts_with("[[rule]]");
  });
}

}  // namespace

bool log_would_spoil(const Path& file) {
  std::error_code missing;
  const Path named = with_home(file.native());
  const Path target = std::filesystem::canonical(named, missing);
  if (missing || !std::filesystem::is_regular_file(target, missing)) return false;
  for (const char* extension : {".toml", ".spv"}) {
    if (has_extension(named, extension) || has_extension(target, extension)) return true;
  }
  return holds_rules_or_a_module(start_of_file(target));
}

}  // namespace shadermend
