// What the layer keeps of a descriptor set layout.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <vector>

#include "pass/host_layout.hpp"

namespace shadermend::layer {

// Descriptors that count towards the same limits as the layer's own.
struct DescriptorTally {
  struct Counts {
    std::uint64_t uniform_buffers = 0;
    std::uint64_t storage_buffers = 0;
    std::uint64_t resources = 0;

    void add(const Counts& other);
  };

  void add(const DescriptorTally& other);

  Counts total;
  std::uint64_t dynamic_uniform_buffers = 0;
  std::array<Counts, 14> by_stage;  // By the number of the stage's bit.
};

struct SetLayout {
  // Without `with_bindings` it has only a tally. Throws std::bad_alloc.
  SetLayout(const VkDescriptorSetLayoutCreateInfo& info, bool with_bindings);

  // Null if there is none.
  const DescriptorBinding* find(Word binding) const {
    return HostLayout{.bindings = bindings}.find(0, binding);
  }
  bool has_variable_count() const { return !bindings.empty() && bindings.back().is_variable; }
  // Whether there is anything to know of a set that has this layout.
  bool has_inputs() const { return stored + transient != 0 || has_variable_count(); }

  DescriptorTally tally;
  bool is_for_buffers;
  bool is_pushed;
  // All are in set 0. Ranges are in the order of their bindings, so an update that runs on into the
  // next binding runs on into its ranges.
  std::vector<DescriptorBinding> bindings;
  std::uint64_t stored = 0;
  std::uint64_t transient = 0;
  std::uint64_t dynamic_offsets = 0;
  // For each dynamic storage buffer, its place among the set's dynamic offsets.
  std::vector<std::uint64_t> offset_places;
};

}  // namespace shadermend::layer
