#include <iostream>
#include <map>

#include "cli/manual/interface.hpp"
#include "os/files.hpp"

int main(int count, char** arguments) try {
  using namespace shadermend;
  const std::map<std::string, std::string (*)()> writers{{"man", manual::man_page},
                                                         {"bash", manual::bash_completion},
                                                         {"zsh", manual::zsh_completion},
                                                         {"fish", manual::fish_completion}};
  if (count != 3 || !writers.contains(arguments[1])) {
    std::cerr << "usage: write_manual man|bash|zsh|fish OUTPUT\n";
    return 2;
  }
  const Path output = std::filesystem::absolute(arguments[2]);
  create_folder(output.parent_path());
  write_file(output, writers.at(arguments[1])());
  return 0;
} catch (const std::exception& error) {
  std::cerr << "write_manual: " << error.what() << '\n';
  return 1;
}
