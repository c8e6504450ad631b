// Under the setting `live`, files are read again after each save. One that a save has broken gives
// way to its last good version.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "engine/replacement.hpp"
#include "rules/rule_parser.hpp"

namespace shadermend {

// Safe from any thread.
class LastGood {
 public:
  // All of a process's instances read the same files.
  static LastGood& of_process();

  // Each is its namesake, with module_loader(folder). rule_file() gives the `text` that it used.
  PatchList patch_list(const std::string& list, ListOf kind, const Path& folder);
  ParsedRules rules(const std::string& text, const std::string& file, const Path& folder);
  ParsedRules rule_file(const Path& path, const Path& folder, std::string& text);
  Replacement replacement(const Path& path, Words original, Features features);

  // Every file that a patch's option has named, readable or not.
  std::set<Path> libraries() const;
  // What was wrong with the files that gave way, since the last call.
  std::vector<std::string> take_complaints();

 private:
  using Modules = std::map<Path, std::vector<Word>>;

  template <class Parse>
  auto with_good_libraries(const Path& folder, Parse parse);
  void complain(const std::string& cause);

  mutable std::mutex mutex_;
  std::map<Path, std::string> rule_files_;
  Modules libraries_;  // Empty for one that has never been good.
  std::map<std::pair<Path, std::uint64_t>, Replacement> replacements_;
  std::set<std::string> complaints_;
};

}  // namespace shadermend
