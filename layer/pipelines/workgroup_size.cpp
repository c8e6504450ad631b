#include "pipelines/workgroup_size.hpp"

#include <cstring>

#include "spirv/binary/workgroup_size.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

std::optional<std::array<Word, 3>> workgroup_size(Words module, Stage stage, std::string_view entry,
                                                  const VkSpecializationInfo* specialization) {
  return specialized_workgroup_size(module, {stage, entry}, [&](Word spec_id, Word value) {
    if (specialization == nullptr) return value;
    const auto* const data = static_cast<const std::byte*>(specialization->pData);
    for (const auto& given : array_of(specialization->pMapEntries, specialization->mapEntryCount)) {
      if (given.constantID == spec_id && given.size == sizeof value) {
        std::memcpy(&value, data + given.offset, given.size);
      }
    }
    return value;
  });
}

}  // namespace shadermend::layer
