// Where the layer writes during one run of `shadermend diagnose`.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "os/files.hpp"

namespace shadermend::diagnose {

class FindingsFolder {
 public:
  // With no `kept` folder it is a temporary one. An earlier run's findings are removed. Throws
  // FileError.
  explicit FindingsFolder(const Path& kept);
  ~FindingsFolder();
  FindingsFolder(const FindingsFolder&) = delete;
  FindingsFolder& operator=(const FindingsFolder&) = delete;

  const Path& path() const { return path_; }
  // Whether the application has created a device.
  bool has_logs() const;

  // While the result lives, calls `changed` on another thread whenever the layer has saved more.
  // Errors are dropped there, since the caller meets them again at the end.
  std::jthread watch(std::function<void()> changed) const;

 private:
  Path path_;
  bool is_temporary_;
};

}  // namespace shadermend::diagnose
