#include "os/scratch_folder.hpp"

#include <cstdlib>

namespace shadermend {

Path new_temporary_folder(std::string_view purpose) {
  std::string name = absolute(std::filesystem::temp_directory_path()) /
                     ("shadermend-" + std::string(purpose) + "-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) throw FileError(name, last_error_text());
  return name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace shadermend
