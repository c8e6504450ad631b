// Saves what each run showed, and answers from that file when the search starts again.
#pragma once

#include "find/experiment.hpp"
#include "os/files.hpp"

namespace shadermend::find {

class Journal final : public Subject {
 public:
  // Reads `file` if it is there. Throws FileError if it is damaged.
  Journal(Path file, Subject& live);

  Observation run(const Experiment& experiment, const SearchProgress& progress) override;
  std::size_t runs() const { return entries_.size(); }

 private:
  struct Entry {
    std::uint64_t experiment = 0;
    Observation observation;
    bool is_used = false;
  };

  void read();
  void write() const;
  Observation use(std::size_t index);

  Path file_;
  Subject& live_;
  std::vector<Entry> entries_;
  std::size_t told_ = 0;  // The search has had the shaders of this many entries.
};

}  // namespace shadermend::find
