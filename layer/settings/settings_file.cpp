// vk_layer_settings.txt, which Vulkan Configurator writes: lines of "shadermend_patch.KEY = VALUE".
#include <sys/stat.h>

#include <cstdlib>

#include "base/spelling.hpp"
#include "os/files.hpp"
#include "settings/sources.hpp"

namespace shadermend::layer {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 20;
constexpr const char* kFileName = "vk_layer_settings.txt";
constexpr std::string_view kPrefix = "shadermend_patch.";

bool has_type(const std::string& path, mode_t type) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

// Empty if there is none.
std::string find_file() {
  if (const char* path = std::getenv("VK_LAYER_SETTINGS_PATH"); path != nullptr && *path != 0) {
    return has_type(path, S_IFDIR) ? std::string(path) + '/' + kFileName : path;
  }
  std::string data;
  if (const char* home = std::getenv("HOME")) data = std::string(home) + "/.local/share";
  if (const char* xdg = std::getenv("XDG_DATA_HOME"); xdg != nullptr && *xdg != 0) data = xdg;
  std::string shared = data + "/vulkan/settings.d/" + kFileName;
  if (has_type(shared, S_IFREG)) return shared;
  return has_type(kFileName, S_IFREG) ? kFileName : "";
}

// A '#' starts a comment unless it is inside a word, as it may be in a path.
std::string_view without_comment(std::string_view line) {
  return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

void read_line(std::string_view line, const std::string& place, SettingValues& values) {
  const std::size_t equals = line.find('=');
  if (equals == line.npos) {
    values.warnings.push_back(place + ": expected shadermend_patch.KEY = VALUE");
  } else if (std::string* value = values.named(trimmed(line.substr(0, equals)), place)) {
    *value = trimmed(line.substr(equals + 1));
  }
}

}  // namespace

SettingValues read_settings_file() {
  SettingValues values;
  const std::string path = find_file();
  if (path.empty()) return values;
  std::string text;
  try {
    text = read_file(path, kMaxFileBytes);
    if (text.find('\0') != text.npos) throw FileError(path, "it is not UTF-8 text");
  } catch (const FileError& error) {
    values.warnings.push_back(std::string("cannot read ") + error.what());
    return values;
  }

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (unsigned number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line =
        without_comment(std::string_view(text).substr(start, end - start));
    if (same_ignoring_case(line.substr(0, kPrefix.size()), kPrefix)) {
      read_line(line.substr(kPrefix.size()), path + ':' + std::to_string(number), values);
    }
    start = end + 1;
  }
  return values;
}

}  // namespace shadermend::layer
