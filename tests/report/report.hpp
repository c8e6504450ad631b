// Makes dumps and their reports.
#pragma once

#include "../cli/program.hpp"
#include "browser.hpp"

namespace shadermend::test {

inline std::string hash_of(Words module) { return hash_text(module_hash(module)); }

class Report : public Program {
 protected:
  // Writes `count` modules to the folder "in" that differ only in their generator.
  void add_copies(std::vector<Word> module, Word count) const {
    for (module[2] = 0; module[2] < count; ++module[2]) {
      folder.write("in/" + hash_of(module) + ".spv", module);
    }
  }
  // Of the folder "in".
  void dump_with(std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {"patch", "--no-validate", "--dump", "dump", "in", "-o", "out"});
    output_of(options);
  }
  std::string url(const std::string& address = "") const {
    return "file://" + folder / "report.html" + address;
  }
  Browser& open_report(const std::string& address = "") const {
    Browser& browser = shared_browser();
    output_of({"report", "dump", "-o", "report.html"});
    browser.open(url(address));
    return browser;
  }
};

}  // namespace shadermend::test
