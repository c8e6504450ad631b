// A write that is not coherent may stay in a cache that other invocations do not see. The Vulkan
// memory model forbids the decoration, and says the same with operands on each access.
#include <bit>
#include <set>

#include "pass/pass.hpp"
#include "spirv/analysis/descriptors.hpp"

namespace shadermend::patches {
namespace {

bool is_storage(Descriptor descriptor) {
  return descriptor == Descriptor::StorageBuffer || descriptor == Descriptor::StorageImage ||
         descriptor == Descriptor::StorageTexelBuffer;
}

void decorate_members(Pass& pass, Type block) {
  Module& module = pass.module();
  std::vector<bool> has_it(block.definition().arg_count());
  for (const Instruction decoration : module.decorations(block.id())) {
    if (decoration.op() == spv::OpMemberDecorate && decoration.word(3) == spv::DecorationCoherent &&
        decoration.word(2) < has_it.size()) {
      has_it[decoration.word(2)] = true;
    }
  }
  for (Word member = 0; member < has_it.size(); ++member) {
    if (has_it[member]) continue;
    module.append(Section::Decorations, spv::OpMemberDecorate,
                  {block.id(), member, spv::DecorationCoherent});
    pass.count();
  }
}

void decorate_declarations(Pass& pass) {
  Module& module = pass.module();
  std::set<Id> addressed;
  const auto decorate = [&](Instruction declaration) {
    if (!is_storage(descriptor_behind(declaration.type()))) return;
    pass.count(module.decorate(declaration.id(), spv::DecorationCoherent));
  };
  OpcodeFilter declarations{spv::OpVariable, spv::OpUntypedVariableKHR};
  if (module.summary().has(spv::CapabilityPhysicalStorageBufferAddresses)) {
    declarations.add(spv::OpTypePointer);
  }
  module.for_each(Section::Globals, declarations, [&](Instruction global) {
    if (global.op() == spv::OpVariable) decorate(global);
    if (global.op() == spv::OpUntypedVariableKHR &&
        global.word(3) == spv::StorageClassStorageBuffer) {
      pass.leave("a storage buffer is an untyped variable");
    }
    if (global.op() != spv::OpTypePointer ||
        global.word(2) != spv::StorageClassPhysicalStorageBuffer) {
      return;
    }
    // A buffer address has no variable, so its block's members say it.
    const Type block(module, global.word(3));
    if (block.op() == spv::OpTypeStruct && addressed.insert(block.id()).second &&
        module.decoration(block.id(), spv::DecorationBlock)) {
      decorate_members(pass, block);
    }
  });
  for (const Instruction parameter : module.find({spv::OpFunctionParameter})) decorate(parameter);
}

// Sets `non_private` and `scoped` in the mask at word `at`. The operands follow the mask in the
// order of its bits; `one_word` and `two_words` are the bits that have any.
bool add_scope(Instruction access, std::size_t at, Word scoped, Word non_private, Word one_word,
               Word two_words = 0) {
  Module& module = access.module();
  const Word mask = at < access.size() ? access.word(at) : 0;
  const Word earlier = mask & (scoped - 1);
  const std::size_t scope_at =
      at + 1 + std::popcount(earlier & one_word) + 2 * std::popcount(earlier & two_words);
  if ((mask & scoped) != 0) {
    const auto scope = Value(module, access.word(scope_at)).constant();
    if (!scope || *scope == spv::ScopeDevice || *scope == spv::ScopeQueueFamily) return false;
    access.set_word(scope_at, module.uint(spv::ScopeQueueFamily).id());
    return true;
  }
  std::vector<Word> words(access.words().begin(), access.words().end());
  if (at == words.size()) words.push_back(0);
  if (scope_at > words.size()) reject_operand(access, scope_at - 1);
  words[at] |= scoped | non_private;
  words.insert(words.begin() + static_cast<std::ptrdiff_t>(scope_at),
               module.uint(spv::ScopeQueueFamily).id());
  access.rewrite(access.op(), Words(words).subspan(1));
  return true;
}

bool scope_buffer_access(Instruction access) {
  constexpr Word kAvailable = spv::MemoryAccessMakePointerAvailableMask;
  const bool reads = access.op() == spv::OpLoad;
  return add_scope(
      access, reads ? 4 : 3, reads ? Word{spv::MemoryAccessMakePointerVisibleMask} : kAvailable,
      spv::MemoryAccessNonPrivatePointerMask, spv::MemoryAccessAlignedMask | kAvailable);
}

bool scope_image_access(Instruction access) {
  if (!is_storage(descriptor_of(access.arg(0).type()))) return false;
  constexpr Word kGrad = spv::ImageOperandsGradMask;
  const bool writes = access.op() == spv::OpImageWrite;
  return add_scope(
      access, writes ? 4 : 5,
      writes ? spv::ImageOperandsMakeTexelAvailableMask : spv::ImageOperandsMakeTexelVisibleMask,
      spv::ImageOperandsNonPrivateTexelMask, ~kGrad, kGrad);
}

// The two sides of a copy need different operands. Returns the load and the store, or nothing for
// a copy that has scopes already.
std::vector<Instruction> split_copy(Instruction copy) {
  constexpr Word kUnscoped = Word{spv::MemoryAccessVolatileMask} | spv::MemoryAccessAlignedMask |
                             spv::MemoryAccessNontemporalMask |
                             spv::MemoryAccessNonPrivatePointerMask;
  Words target = copy.words().subspan(3);
  Words source = target;
  if (!target.empty()) {
    const std::size_t size = (target[0] & spv::MemoryAccessAlignedMask) != 0 ? 2 : 1;
    if (size < target.size()) {
      source = target.subspan(size);
      target = target.first(size);
    }
    if (((target[0] | source[0]) & ~kUnscoped) != 0) return {};
  }
  if (copy.arg(1).type().op() != spv::OpTypePointer) return {};
  std::vector<Word> words{copy.word(2)};
  words.insert(words.end(), source.begin(), source.end());
  const Value loaded = Builder::before(copy).op(spv::OpLoad, copy.arg(1).type().pointee(), words);
  words = {copy.word(1), loaded.id()};
  words.insert(words.end(), target.begin(), target.end());
  copy.rewrite(spv::OpStore, words);
  return {loaded.definition(), copy};
}

void scope_accesses(Pass& pass) {
  Module& module = pass.module();
  IdMap in_buffer_block(module.id_space());  // Storage buffers in the Uniform class.
  const auto is_buffer = [&](Value pointer) {
    const Word storage = pointer.type().definition().word(2);
    if (storage != spv::StorageClassUniform) {
      return storage == spv::StorageClassStorageBuffer ||
             storage == spv::StorageClassPhysicalStorageBuffer;
    }
    return in_buffer_block.get(pointer.id()) != 0 || is_storage(descriptor_behind(pointer.type()));
  };
  for (const Instruction access : module.section(Section::Functions)) {
    switch (access.op()) {
      case spv::OpCopyObject:
        if (access.type().op() != spv::OpTypePointer) break;
        [[fallthrough]];
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        in_buffer_block[access.id()] = is_buffer(access.arg(0));
        break;
      case spv::OpLoad:
      case spv::OpStore: pass.count(is_buffer(access.arg(0)) && scope_buffer_access(access)); break;
      case spv::OpCopyMemory:
        if (!is_buffer(access.arg(0)) && !is_buffer(access.arg(1))) break;
        for (const Instruction half : split_copy(access)) {
          pass.count(is_buffer(half.arg(0)) && scope_buffer_access(half));
        }
        break;
      case spv::OpImageRead:
      case spv::OpImageSparseRead:
      case spv::OpImageWrite: pass.count(scope_image_access(access)); break;
      case spv::OpCooperativeMatrixLoadKHR:
      case spv::OpCooperativeMatrixStoreKHR:
      case spv::OpCooperativeMatrixLoadNV:
      case spv::OpCooperativeMatrixStoreNV:
        if (is_buffer(access.arg(0))) pass.leave("a buffer is accessed as a cooperative matrix");
        break;
      default: break;
    }
  }
}

void run(Pass& pass) {
  if (pass.module().has_capability(spv::CapabilityVulkanMemoryModel)) {
    scope_accesses(pass);
  } else {
    decorate_declarations(pass);
  }
}

}  // namespace

extern constexpr Patch coherent{
    .name = "coherent",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Makes storage buffers and storage images coherent.",
    .mends =
        "The picture flickers, values are stale or a wait never ends, because invocations "
        "exchange data through a buffer or image that is not declared coherent or "
        "globallycoherent. Try it together with strong-barriers.",
    .cost = "It adds no instructions, but those accesses bypass the GPU's nearest caches.",
    .declines =
        "Under the Vulkan memory model, it leaves loads and stores of cooperative matrices. Under "
        "the older model, it leaves untyped variables, and buffer addresses that do not point to "
        "a block.",
    .triggers = {spv::StorageClassStorageBuffer, spv::DecorationBufferBlock, spv::OpTypeImage,
                 spv::OpUntypedVariableKHR, spv::CapabilityPhysicalStorageBufferAddresses},
    .run = run,
};

}  // namespace shadermend::patches
