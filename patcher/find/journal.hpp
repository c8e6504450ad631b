// Saves what each run showed, and answers from that file when the search starts again.
#pragma once

#include "find/experiment.hpp"
#include "os/files.hpp"

namespace shadermend::find {

class Journal final : public Subject {
 public:
  // Reads `file` if it is there. Throws FileError if it is damaged, as the others do if it cannot
  // be written.
  Journal(Path file, Subject& live);

  Observation run(const Experiment& experiment, const SearchProgress& progress) override;
  // Those that are in the file.
  std::size_t runs() const { return saved_; }
  // Whether a run without patches crashed or hung.
  bool has_bare_crash() const;
  // Takes the last run out of the file. The search must then start again, with a new journal.
  void forget_last_run();

  // How often the search has come to its end without a fix.
  unsigned failures() const { return failures_; }
  void add_failure();

 private:
  struct Entry {
    std::uint64_t experiment = 0;
    Observation observation;
    bool is_used = false;
  };

  void read();
  bool read_line(const std::vector<std::string_view>& words);
  void write();
  Observation use(std::size_t index);

  Path file_;
  Subject& live_;
  std::vector<Entry> entries_;
  std::size_t saved_ = 0;
  std::size_t told_ = 0;  // The search has had the shaders of this many entries.
  unsigned failures_ = 0;
};

}  // namespace shadermend::find
