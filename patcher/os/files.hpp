// Whole files in, and whole files out.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

using Path = std::filesystem::path;

// The text is "path: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const Path& path, const std::string& cause)
      : std::runtime_error(path.string() + ": " + cause) {}
};

// What errno says.
std::string last_error_text();
// False, with errno set, if not all of it could be written.
bool write_all(int descriptor, std::string_view bytes) noexcept;
// The same, but a closed pipe or a limit on file size does not end the application.
bool write_all_without_signal(int descriptor, std::string_view bytes) noexcept;
// In either case. `extension` has its dot.
bool has_extension(const Path& path, std::string_view extension);

// All of these throw FileError.

std::string read_file(const Path& path, std::size_t max_bytes);
// Others see the old file or the new one, never a part of either.
void write_file(const Path& path, std::string_view bytes);
// With its parents, unless it is there.
void create_folder(const Path& path);
// Sorted, and without hidden files: editors, archivers and write_file leave those.
std::vector<Path> list_folder(const Path& folder);

}  // namespace shadermend
