#include "os/replace_file.hpp"

namespace shadermend {

void replace_file(const Path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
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
