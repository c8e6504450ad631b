// The folder beside a large report: report_files for report.html.
#pragma once

#include "os/files.hpp"

namespace shadermend::report {

// Each file is named after its contents, so an earlier report stays whole until its page is
// replaced. Files of other names are never touched.
class PartFolder {
 public:
  explicit PartFolder(const Path& page);
  // Unless keep() was called, removes what add() brought.
  ~PartFolder();
  PartFolder(const PartFolder&) = delete;
  PartFolder& operator=(const PartFolder&) = delete;

  const Path& path() const { return path_; }
  // As paths from the page.
  const std::vector<std::string>& files() const { return files_; }

  // The first creates the folder. Throws FileError.
  void add(std::string_view script);
  // Once the page is written. Removes the parts of an earlier report.
  void keep();

 private:
  Path path_;
  std::vector<std::string> files_;
  std::vector<Path> unwanted_;  // At the end.
};

}  // namespace shadermend::report
