#include "toolchain/glsl_memory.hpp"

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/atomics.hpp"
#include "spirv/analysis/descriptors.hpp"

namespace shadermend {
namespace {

void note_pointer_access(std::vector<SharedAccess>& accesses, Instruction access, Value pointer,
                         std::size_t mask_at) {
  if (access.size() <= mask_at ||
      !(access.word(mask_at) & spv::MemoryAccessNonPrivatePointerMask)) {
    return;
  }
  const spv::StorageClass storage = pointer.type().storage();
  // glslang makes shared variables and a control shader's outputs coherent by itself.
  if (storage == spv::StorageClassPhysicalStorageBuffer) {
    accesses.push_back({storage, access_path(pointer).root});
  } else if (storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform) {
    accesses.push_back({spv::StorageClassStorageBuffer, access_path(pointer).root});
  }
}

void note_texel_access(std::vector<SharedAccess>& accesses, Instruction access,
                       std::size_t mask_at) {
  if (access.size() <= mask_at || !(access.word(mask_at) & spv::ImageOperandsNonPrivateTexelMask)) {
    return;
  }
  const Instruction image = access.arg(0).definition();
  accesses.push_back({spv::StorageClassImage,
                      image.op() == spv::OpLoad ? access_path(image.arg(0)).root : image.value()});
}

void make_coherent(Instruction variable) {
  const Descriptor kind = descriptor_behind(variable.type());
  if (kind == Descriptor::StorageBuffer || kind == Descriptor::StorageImage ||
      kind == Descriptor::StorageTexelBuffer) {
    variable.module().decorate(variable.id(), spv::DecorationCoherent);
  }
}

void make_accesses_coherent(Module& module) {
  bool is_any_untraced = false;
  for (const auto& [storage, root] : shared_accesses(module)) {
    if (storage == spv::StorageClassPhysicalStorageBuffer) {
      const Type block = root.type().pointee();
      for (Word at = 0; block.op() == spv::OpTypeStruct && at < block.length(); ++at) {
        module.decorate(block.id(), spv::DecorationCoherent, {}, at);
      }
    } else if (root.definition().op() == spv::OpVariable) {
      make_coherent(root.definition());
    } else {
      is_any_untraced = true;
    }
  }
  if (!is_any_untraced) return;
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() == spv::OpVariable) make_coherent(global);
  }
}

// GLSL's atomics are relaxed.
void fence_ordered_atomics(Module& module) {
  constexpr Word kBoth =
      Word{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsSequentiallyConsistentMask;
  constexpr Word kMemory = Word{spv::MemorySemanticsUniformMemoryMask} |
                           spv::MemorySemanticsWorkgroupMemoryMask |
                           spv::MemorySemanticsImageMemoryMask;
  for (const Instruction atomic : module.section(Section::Functions)) {
    if (!is_atomic(atomic.op())) continue;
    const std::uint64_t semantics = atomic.arg(2).constant().value_or(0);
    if ((semantics & kMemory) == 0) continue;
    const auto fence = [&](Instruction place) {
      module.insert_before(place, spv::OpMemoryBarrier, {atomic.arg(1).id(), atomic.arg(2).id()});
    };
    if (semantics & (kBoth | spv::MemorySemanticsReleaseMask)) fence(atomic);
    if (semantics & (kBoth | spv::MemorySemanticsAcquireMask)) fence(atomic.next());
  }
}

}  // namespace

std::vector<SharedAccess> shared_accesses(Module& module) {
  std::vector<SharedAccess> accesses;
  for (const Instruction each : module.section(Section::Functions)) {
    switch (each.op()) {
      case spv::OpLoad: note_pointer_access(accesses, each, each.arg(0), 4); break;
      case spv::OpStore: note_pointer_access(accesses, each, each.arg(0), 3); break;
      case spv::OpCopyMemory:
        note_pointer_access(accesses, each, each.arg(0), 3);
        note_pointer_access(accesses, each, each.arg(1), 3);
        break;
      case spv::OpImageWrite: note_texel_access(accesses, each, 4); break;
      case spv::OpImageRead:
      case spv::OpImageSparseRead: note_texel_access(accesses, each, 5); break;
      default: break;
    }
  }
  return accesses;
}

void spell_out_memory_order(Module& module) {
  make_accesses_coherent(module);
  fence_ordered_atomics(module);
}

}  // namespace shadermend
