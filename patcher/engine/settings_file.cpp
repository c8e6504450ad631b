#include "engine/settings_file.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "pass/patch_list.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 20;
constexpr const char* kFileName = "vk_layer_settings.txt";
constexpr std::string_view kPrefix = "shadermend_patch.";
constexpr std::string_view kNoPaths = "a settings file in the current folder may set no path";

bool has_type(const std::string& path, mode_t type) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

// Empty if there is none.
std::string find_users_file() {
  if (const char* path = std::getenv("VK_LAYER_SETTINGS_PATH"); path != nullptr && *path != 0) {
    return has_type(path, S_IFDIR) ? std::string(path) + '/' + kFileName : path;
  }
  std::string data;
  if (const char* home = std::getenv("HOME")) data = std::string(home) + "/.local/share";
  if (const char* xdg = std::getenv("XDG_DATA_HOME"); xdg != nullptr && *xdg == '/') data = xdg;
  std::string shared = data + "/vulkan/settings.d/" + kFileName;
  return has_type(shared, S_IFREG) ? shared : "";
}

// A '#' starts a comment unless it is inside a word, as it may be in a path.
std::string_view without_comment(std::string_view line) {
  return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

// The list without the patches whose options name a file. None is opened.
std::string without_files(const std::string& list, const std::string& place,
                          std::vector<std::string>& warnings) {
  bool names_file = false;
  const auto refuse = [&](const std::string&) -> std::vector<Word> {
    names_file = true;
    throw std::runtime_error("it is ignored: " + std::string(kNoPaths));
  };
  const PatchList parsed = parse_patch_list(list, ListOf::Patches, refuse);
  if (!names_file) return list;
  for (const std::string& error : parsed.errors)
    warnings.push_back(std::string(place).append(": ").append(error));
  std::vector<std::string> rest;
  for (const PatchConfig& config : parsed.patch_set) rest.push_back(config.to_string());
  return joined(rest, ",");
}

// Takes out of `value`, which is one of `values`, what a file in the current folder may not set.
void limit_value(std::string& value, const std::string& place, SettingValues& values) {
  if (&value == &values[Setting::Patches]) value = without_files(value, place, values.warnings);
  // It would hide the line that names it.
  if (&value == &values[Setting::Log] && same_ignoring_case(value, "off")) {
    values.warnings.push_back(
        place + ": log is ignored: a settings file in the current folder cannot turn the log off");
    value.clear();
  }
  for (std::size_t i = 0; i < kSettingKeys.size(); ++i) {
    if (!kSettingKeys[i].is_path || &value != &values[static_cast<Setting>(i)] || value.empty())
      continue;
    values.warnings.push_back(place + ": " + std::string(kSettingKeys[i].name) +
                              " is ignored: " + std::string(kNoPaths));
    value.clear();
  }
}

void read_line(std::string_view line, const std::string& place, SettingsFile& file) {
  const std::size_t equals = line.find('=');
  if (equals == line.npos) {
    file.values.warnings.push_back(place + ": expected shadermend_patch.KEY = VALUE");
  } else if (std::string* value = file.values.named(trimmed(line.substr(0, equals)), place)) {
    *value = trimmed(line.substr(equals + 1));
    if (file.is_in_current_folder) limit_value(*value, place, file.values);
  }
}

}  // namespace

SettingsFile read_settings_file() {
  SettingsFile file;
  std::string path = find_users_file();
  if (path.empty()) {
    if (!has_type(kFileName, S_IFREG)) return file;
    file.is_in_current_folder = true;
    path = kFileName;
  }
  std::error_code failure;
  if (const Path whole = std::filesystem::absolute(path, failure); !failure) path = whole.string();
  std::string text;
  try {
    text = read_file(path, kMaxFileBytes);
    if (text.find('\0') != text.npos) throw FileError(path, "it is not UTF-8 text");
  } catch (const FileError& error) {
    file.values.warnings.push_back(std::string("cannot read ") + error.what());
    return file;
  }

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (unsigned number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line =
        without_comment(std::string_view(text).substr(start, end - start));
    if (same_ignoring_case(line.substr(0, kPrefix.size()), kPrefix)) {
      read_line(line.substr(kPrefix.size()), path + ':' + std::to_string(number), file);
      file.path = path;
    }
    start = end + 1;
  }
  return file;
}

}  // namespace shadermend
