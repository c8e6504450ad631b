#include "caches/binary_needs.hpp"

#include "barriers/barrier_state.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

BinaryNeeds needs_of_binaries(const Device& device, const void* chain) {
  const auto* given =
      find_in_chain<VkPipelineBinaryInfoKHR>(chain, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
  BinaryNeeds all;
  for (VkPipelineBinaryKHR binary : array_of(given->pPipelineBinaries, given->binaryCount)) {
    if (const auto needs = device.binary_needs.find(handle_bits(binary))) {
      all.inputs |= needs->inputs;
      all.actions |= needs->actions;
    } else if (device.barriers) {
      // It may hold any shader, and a barrier too many does no harm.
      all.actions |= kBarriers;
    }
  }
  return all;
}

}  // namespace shadermend::layer
