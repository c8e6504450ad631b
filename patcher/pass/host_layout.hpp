// What the layer feeds to shaders as they run, and where a patched shader finds it.
//
// The layer adds one descriptor set after the application's. Its binding 0 is a uniform buffer, the
// block, which holds the values of one dispatch or draw. Its binding 1 is a storage buffer of
// words, the heap, with the ranges of the application's storage buffers.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "pass/context.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

inline constexpr Word kBlockBinding = 0;
inline constexpr Word kHeapBinding = 1;

// Positions in the block, in words.
namespace host_block {

inline constexpr Word kWorkgroupCount = 0;  // Three words, for a dispatch.
inline constexpr Word kRenderBottom = 3;    // The y of the render area's lower edge.
// For task and mesh shaders: the device address of the first draw's count, and the bytes from one
// draw's count to the next.
inline constexpr Word kCountAddress = 4;
inline constexpr Word kCountStride = 6;

// A row of four words follows for each of the application's sets.
inline constexpr Word kMaxSets = 32;
constexpr Word row_of(Word set) { return 8 + 4 * set; }
inline constexpr Word kStoredRanges = 0;     // Their position in the heap.
inline constexpr Word kTransientRanges = 1;  // Likewise.
inline constexpr Word kVariableCount = 2;

inline constexpr Word kWords = row_of(kMaxSets);

}  // namespace host_block

// Where the heap has the ranges of a binding's buffers, one word each.
enum class Ranges : std::uint8_t {
  None,       // It cannot hold storage buffers.
  Stored,     // With the descriptor set. They follow its updates, even after a bind.
  Transient,  // With the block: those of dynamic buffers and push descriptors.
};

struct DescriptorBinding {
  Word set = 0;
  Word binding = 0;
  Word count = 1;
  bool is_variable = false;  // Each set then has a count of its own, up to `count`.
  Ranges ranges = Ranges::None;
  Word first_range = 0;  // Among its set's ranges of that kind.
};

inline constexpr std::array kHostInputs{HostInput::WorkgroupCount, HostInput::RenderArea,
                                        HostInput::BufferRanges, HostInput::DescriptorCounts};

// For each input, why the layer cannot supply it; empty if it can.
class HostRefusals {
 public:
  constexpr HostRefusals() = default;
  constexpr explicit HostRefusals(std::string_view reason) { add(HostInputs::all(), reason); }

  // An earlier reason stays.
  constexpr void add(HostInputs inputs, std::string_view reason) {
    for (const HostInput input : kHostInputs) {
      std::string_view& own = reasons_.at(static_cast<std::size_t>(input));
      if (inputs.has(input) && own.empty()) own = reason;
    }
  }
  constexpr std::string_view of(HostInput input) const {
    return reasons_.at(static_cast<std::size_t>(input));
  }
  constexpr HostInputs supplied() const {
    HostInputs inputs;
    for (const HostInput input : kHostInputs) {
      if (of(input).empty()) inputs.add(input);
    }
    return inputs;
  }

 private:
  std::array<std::string_view, kHostInputs.size()> reasons_{};
};

// A pipeline's layout.
struct HostLayout {
  // Null if there is none.
  const DescriptorBinding* find(Word set, Word binding) const {
    const auto key = [](const DescriptorBinding& each) {
      return std::pair(each.set, each.binding);
    };
    const auto found = std::ranges::lower_bound(bindings, std::pair(set, binding), {}, key);
    return found != bindings.end() && key(*found) == std::pair(set, binding) ? &*found : nullptr;
  }

  Word own_set = 0;  // The layer's, unless it refuses every input.
  HostRefusals refusals;
  std::span<const DescriptorBinding> bindings;  // The application's, by set and binding.
  // The pipeline's task shader, if the layer will make that send what its mesh shader receives.
  Words task_code;
};

}  // namespace shadermend
