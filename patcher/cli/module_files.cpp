#include "cli/module_files.hpp"

#include <algorithm>
#include <fstream>

#include "pass/apply.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

bool is_module(const Path& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return false;
  if (has_extension(path, ".spv")) return true;
  Word magic = 0;
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&magic), sizeof magic);
  return magic == spv::MagicNumber || magic == __builtin_bswap32(spv::MagicNumber);
}

}  // namespace

std::vector<Word> read_checked_module(const Path& path) {
  std::vector<Word> words = read_module(path);
  try {
    check_structure(words);
  } catch (const Malformed& error) {
    throw FileError(path, error.what());
  }
  return words;
}

std::vector<Path> find_modules(const Path& folder, const Path& except,
                               std::vector<std::string>& errors) {
  std::vector<Path> modules;
  std::vector<Path> pending{Path()};
  while (!pending.empty()) {
    const Path relative = pending.back();
    pending.pop_back();
    try {
      for (const Path& path : list_folder(folder / relative)) {
        std::error_code ignored;
        if (!is_directory(path, ignored)) {
          if (is_module(path)) modules.push_back(relative / path.filename());
        } else if (!is_symlink(path, ignored) && !equivalent(path, except, ignored)) {
          pending.push_back(relative / path.filename());
        }
      }
    } catch (const FileError& error) {
      errors.emplace_back(error.what());
    }
  }
  std::sort(modules.begin(), modules.end());
  return modules;
}

}  // namespace shadermend
