#pragma once

#include <filesystem>

#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"

namespace shadermend::test {

inline Ran succeed(const std::vector<std::string>& command, const Launch& launch = {}) {
  Ran ran = run_command(command, launch);
  if (ran.status != 0) fail(command[0] + " failed:\n" + ran.out + ran.err);
  return ran;
}

// This build, installed into a temporary prefix that has since been moved.
class Installed {
 public:
  Installed() {
    const std::string first = folder_ / "première place";
    succeed({CMAKE, "--install", build_folder(), "--prefix", first});
    std::filesystem::rename(first, prefix());
  }

  std::string prefix() const { return folder_ / "déjà vu"; }
  std::string operator/(const std::string& name) const { return prefix() + "/" + name; }
  std::string program() const { return *this / "bin/shadermend"; }

 private:
  TempFolder folder_;
};

}  // namespace shadermend::test
