// Random compute programs whose every result is defined.
#pragma once

#include <cstdint>
#include <string>

#include "gpu/work.hpp"

namespace shadermend::test {

// Each invocation reads its own record in the buffer at binding 0, and writes it back.
struct Record {
  std::array<Word, 7> exact;
  // A sum of functions such as sin and pow, whose last digits Vulkan leaves to the driver.
  float approximate;
};

inline constexpr gpu::Extent kProgramGroups{2, 2, 1};
inline constexpr std::size_t kProgramInvocations = 32;

// GLSL with no #version line. A seed gives the same text on every machine.
std::string generate_program(std::uint64_t seed);

}  // namespace shadermend::test
