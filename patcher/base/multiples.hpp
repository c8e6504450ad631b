#pragma once

#include <cstdint>

namespace shadermend {

// `number` itself, if it is one.
constexpr std::uint64_t next_multiple(std::uint64_t number, std::uint64_t step) {
  return (number + step - 1) / step * step;
}

}  // namespace shadermend
