#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

// Lines in one block of memory. To free a string for each would take the C library longer for every
// line, the more lines there are.
class PackedLines {
 public:
  std::size_t size() const { return starts_.size() - 1; }
  // It holds until the next add().
  std::string_view operator[](std::size_t at) const {
    return {text_.data() + starts_[at], starts_[at + 1] - starts_[at]};
  }
  void add(std::string_view line) {
    text_ += line;
    starts_.push_back(text_.size());
  }

 private:
  std::string text_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace shadermend
