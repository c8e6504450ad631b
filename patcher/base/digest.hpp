#pragma once

#include <cstdint>
#include <string_view>

namespace shadermend {

// A hash of a sequence of texts, the same in every run and in 32- and 64-bit builds.
class Digest {
 public:
  void add(std::string_view text);
  void add(std::uint64_t number);
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace shadermend
