#include "support/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "os/child_process.hpp"
#include "support/paths.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

namespace fs = std::filesystem;

// Returns what the variables were before.
Environment change_environment(const Environment& changes) {
  Environment before;
  for (const auto& [name, value] : changes) {
    const char* old = std::getenv(name.c_str());
    before[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
  return before;
}

}  // namespace

Ran run_command(const std::vector<std::string>& command, const Launch& launch) {
  const TempFolder streams;
  streams.write("in", launch.input);
  const std::string out = streams.write("out", "");
  const std::string err = streams.write("err", "");
  Ending ending;
  try {
    ending = ChildProcess(command, {.folder = launch.folder,
                                    .input = streams / "in",
                                    .errors = err,
                                    .output = out,
                                    .prepare = [&] { change_environment(launch.environment); }})
                 .wait(launch.seconds);
  } catch (const std::system_error& error) {
    return {127, "", error.what()};
  }
  if (ending.kind == Ending::Kind::Timeout) {
    fail(command.at(0) + " did not end in " + std::to_string(launch.seconds) + " seconds:\n" +
         read_file(err));
  }
  return {ending.status(), read_file(out), read_file(err)};
}

std::string program_path() { return build_folder() + "/bin/shadermend"; }

Ran run_program(std::vector<std::string> arguments, const Launch& launch) {
  arguments.insert(arguments.begin(), program_path());
  return run_command(arguments, launch);
}

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

bool on_path(const std::string& program) {
  std::istringstream folders(variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

ScopedEnvironment::ScopedEnvironment(const Environment& changes)
    : before_(change_environment(changes)) {}

ScopedEnvironment::~ScopedEnvironment() { change_environment(before_); }

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "shadermend-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(std::string_view name, std::string_view contents) const {
  test::write_file(*this / name, contents);
  return *this / name;
}

std::string TempFolder::write(std::string_view name, std::span<const std::uint32_t> words) const {
  return write(name,
               std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
}

bool file_exists(const std::string& path) { return fs::exists(path); }

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::vector<std::uint32_t> read_words(const std::string& path) {
  const std::string bytes = read_file(path);
  std::vector<std::uint32_t> words(bytes.size() / 4);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * 4);
  return words;
}

void write_file(const std::string& path, std::string_view contents) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) throw std::runtime_error("cannot write " + path);
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace shadermend::test
