// Random compute and fragment programs whose every result is defined.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "gpu/work.hpp"

namespace shadermend::test {

// Each invocation reads its own record in the buffer at binding 0. A compute program writes it
// back, and a fragment program writes it to two targets and counts itself at binding 3.
struct Record {
  std::array<Word, 7> exact;
  // A sum of functions such as sin and pow, whose last digits Vulkan leaves to the driver.
  float approximate;
};

inline constexpr gpu::Extent kProgramGroups{2, 2, 1};
inline constexpr Word kProgramWidth = 8;
inline constexpr Word kProgramHeight = 4;
inline constexpr std::size_t kProgramInvocations = 32;

// The buffer at binding 1 holds this many floats at the edges of their range, and then this many
// words as an array of uvec4, whose last element is therefore only partly there.
inline constexpr std::size_t kEdgeFloats = 8;
inline constexpr std::size_t kPackedWords = 10;

struct ProgramOptions {
  Stage stage = Stage::Compute;
  // Binding 2 is an array of two buffers with a word in each, and the device can index it freely.
  bool indexes_descriptors = false;
  // A discard is all that keeps a fragment from a loop of billions of iterations.
  bool guards_endless_loops = false;
  // Loops that end at their bottom, whose last results are then used with no OpPhi between.
  bool has_do_loops = true;
  // One function and less nesting, for a program that the driver compiles many times.
  bool is_short = false;
};

// GLSL with no #version line. A seed gives the same text on every machine.
std::string generate_program(std::uint64_t seed, const ProgramOptions& options);

}  // namespace shadermend::test
