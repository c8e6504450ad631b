// Tells whether a test has judged what a run wrote, and not what an earlier run left.
#pragma once

#include "os/files.hpp"

namespace shadermend::find {

class ResultWatch {
 public:
  // For after the run and before the test. It looks for files newer than `start`, in and below the
  // current folder and beside each path in the two commands, but not in `ignored`.
  ResultWatch(const std::vector<std::string>& command, const std::string& test,
              std::filesystem::file_time_type start, const Path& ignored);
  ~ResultWatch();
  ResultWatch(const ResultWatch&) = delete;
  ResultWatch& operator=(const ResultWatch&) = delete;

  // Whether the test names one of those files, or has opened one.
  bool saw_a_new_file() const;

 private:
  int events_;
  bool names_one_ = false;
};

}  // namespace shadermend::find
