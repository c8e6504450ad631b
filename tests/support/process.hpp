// Commands, files and the environment.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend::test {

// Laid over this process's own; a variable with no value is unset.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Launch {
  Environment environment;
  std::string input;
  std::string folder;  // To run in.
  int seconds = 300;   // Then its process group is killed and the test fails.
};

struct Ran {
  int status = 0;  // 128 + N after signal N.
  std::string out;
  std::string err;
};

// The command is found on the PATH; no shell reads it.
Ran run_command(const std::vector<std::string>& command, const Launch& launch = {});
// The build's bin/shadermend.
std::string program_path();
Ran run_program(std::vector<std::string> arguments, const Launch& launch = {});

// Empty if it is unset.
std::string variable(const std::string& name);
bool on_path(const std::string& program);

// Changes this process's environment while it lives.
class ScopedEnvironment {
 public:
  explicit ScopedEnvironment(const Environment& changes);
  ~ScopedEnvironment();
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;

 private:
  Environment before_;
};

// A new folder, deleted with its contents at the end of the scope.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }
  // Both return the file's path.
  std::string write(std::string_view name, std::string_view contents) const;
  std::string write(std::string_view name, std::span<const std::uint32_t> words) const;

 private:
  std::string path_;
};

bool file_exists(const std::string& path);
// These throw if they cannot, which fails the test. Writing makes the folders that it needs.
std::string read_file(const std::string& path);
std::vector<std::uint32_t> read_words(const std::string& path);
void write_file(const std::string& path, std::string_view contents);
// The files in and below `folder`, relative to it and sorted.
std::vector<std::string> files_in(const std::string& folder);

}  // namespace shadermend::test
