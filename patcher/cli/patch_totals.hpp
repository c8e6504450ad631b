// What `patch` has to say of the modules that it went through.
#pragma once

#include <map>
#include <mutex>

#include "pass/outcome.hpp"

namespace shadermend {

struct PatchedFile {
  std::string file;
  std::string changes;  // Empty if it is as it was.
  std::vector<Outcome> outcomes;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
  std::string write_error;

  bool failed() const { return !errors.empty() || !write_error.empty(); }
};

// What many modules have in common takes one line: a missing feature makes a patch decline in all
// of them, and a full disk stops them all. So it also takes no more memory for more modules.
class PatchTotals {
 public:
  // From any thread. `at` puts the messages in order.
  void add(std::size_t at, const PatchedFile& result);

  bool any_failed() const { return failed_ != 0; }
  void print_problems() const;
  std::string counts() const;

 private:
  struct Tally {
    std::size_t modules = 0;
    std::size_t sites = 0;
    std::size_t declined = 0;
    std::map<std::string, std::size_t> rules;
  };
  struct Files {
    void add(std::size_t at, const std::string& name) {
      if (count++ == 0 || at < first.first) first = {at, name};
    }
    std::string text() const {
      return first.second + (count == 1 ? "" : " and " + std::to_string(count - 1) + " more");
    }

    std::pair<std::size_t, std::string> first;
    std::size_t count = 0;
  };

  std::mutex mutex_;
  std::size_t changed_ = 0;
  std::size_t unchanged_ = 0;
  std::size_t failed_ = 0;
  std::map<std::string_view, Tally> tallies_;
  std::multimap<std::size_t, std::string> warnings_;
  std::multimap<std::size_t, std::string> errors_;
  std::map<std::string, Files> declines_;
  std::map<std::string, Files> write_errors_;
};

}  // namespace shadermend
