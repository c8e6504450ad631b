#pragma once

#include "os/files.hpp"

namespace shadermend {

// A new folder for temporary files, with `purpose` in its name. It is absolute. Throws FileError.
Path new_temporary_folder(std::string_view purpose);

// One that is removed with this object.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::string_view purpose) : path_(new_temporary_folder(purpose)) {}
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace shadermend
