#include "os/process.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "os/console.hpp"
#include "os/files.hpp"

namespace shadermend {

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    if (value.empty()) {
      ::unsetenv(name.c_str());
    } else {
      ::setenv(name.c_str(), value.c_str(), 1);
    }
  }
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

int become(const std::vector<std::string>& command, const Variables& variables) {
  set_variables(variables);
  std::vector<std::string> words = command;
  const std::vector<char*> pointers = pointers_to(words);
  ::execvp(pointers[0], pointers.data());
  const int status = errno == ENOENT ? 127 : 126;
  const std::string cause = last_error_text();
  print_error("cannot run " + command[0] + ": " + cause);
  return status;
}

}  // namespace shadermend
