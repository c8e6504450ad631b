#include "os/replace_file.hpp"

#include <unistd.h>

namespace shadermend {

namespace fs = std::filesystem;

bool is_read_only(const Path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::is_regular_file(status) &&
         ((status.permissions() & fs::perms::owner_write) == fs::perms::none ||
          ::access(path.c_str(), W_OK) != 0);
}

void refuse_read_only_folder(const Path& folder) {
  std::error_code ignored;
  Path existing = folder;
  while (existing.has_relative_path() && !fs::exists(existing, ignored)) {
    existing = existing.parent_path();
  }
  if (existing.empty()) existing = ".";
  if (::access((existing / "").c_str(), W_OK | X_OK) != 0) {
    throw FileError(folder, last_error_text());
  }
}

void replace_file(const Path& path, std::string_view bytes) {
  std::error_code error;
  Path real = path;
  if (fs::is_symlink(path, error)) {
    real = fs::canonical(path, error);
    if (error) throw FileError(path, "a broken link: " + error.message());
  }
  create_folder(real.parent_path());
  const fs::file_status before = fs::status(real, error);
  write_file(real, bytes);
  // Some file systems have no permissions.
  if (fs::exists(before)) fs::permissions(real, before.permissions() & fs::perms::all, error);
}

}  // namespace shadermend
