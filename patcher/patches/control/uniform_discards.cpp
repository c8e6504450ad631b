#include "patches/control/uniform_discards.hpp"

#include <algorithm>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend::patches {
namespace {

// Bounds the search for each discard, and so its depth.
constexpr unsigned kMaxSteps = 32;
constexpr Word kSeveralStores = ~Word{0};

bool is_pure_arithmetic(spv::Op op) {
  return (op >= spv::OpVectorExtractDynamic && op <= spv::OpCopyObject) ||
         (op >= spv::OpConvertFToU && op <= spv::OpBitCount);
}

}  // namespace

void QuadUniformDiscards::survey() {
  is_surveyed_ = true;
  for (const EntryPoint& entry : entry_points(module_)) entries_.insert(entry.function_id());
  for (const Instruction global : module_.section(Section::Globals)) {
    if (global.op() != spv::OpVariable || descriptor_behind(global.type()) == Descriptor::None)
      continue;
    descriptors_ += points_to_descriptor_array(global.type()) ? 2 : 1;
  }
}

// Compilers that do not optimise keep every named value in a variable.
Value QuadUniformDiscards::only_stored_value(Value local) {
  if (!stores_) {
    IdMap& stores = stores_.emplace(module_.id_space());
    for (const Instruction writer :
         module_.find({spv::OpStore, spv::OpCopyMemory, spv::OpFunctionCall, spv::OpAccessChain,
                       spv::OpInBoundsAccessChain})) {
      if (writer.op() != spv::OpStore) {
        for (const Id operand : writer.args()) {
          if (module_.find_definition(operand)) stores[operand] = kSeveralStores;
        }
        continue;
      }
      const Id target = writer.arg(0).definition().id();
      stores[target] = stores.get(target) == 0 ? writer.word(2) : kSeveralStores;
    }
  }
  const Id stored = stores_->get(local.id());
  const bool has_initializer = local.definition().size() > 4;
  return stored == 0 || stored == kSeveralStores || has_initializer ? Value()
                                                                    : Value(module_, stored);
}

bool QuadUniformDiscards::loads_uniform(Value pointer) {
  const AccessPath path = access_path(pointer);
  if (path.root.definition().op() != spv::OpVariable ||
      !std::ranges::all_of(path.indices, [&](Value index) { return is_uniform(index); })) {
    return false;
  }
  switch (path.root.type().storage()) {
    case spv::StorageClassPushConstant: return true;
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer: buffers_read_.insert(path.root.id()); return true;
    case spv::StorageClassInput:
      return module_.decoration(path.root.id(), spv::DecorationFlat) &&
             !module_.decoration(path.root.id(), spv::DecorationBuiltIn);
    case spv::StorageClassFunction: {
      const Value stored = only_stored_value(path.root);
      return stored && is_uniform(stored);
    }
    default: return false;
  }
}

bool QuadUniformDiscards::is_uniform(Value value) {
  if (is_constant_expression(value)) return true;
  if (steps_left_ == 0) return false;
  --steps_left_;
  const Instruction source = value.definition();
  if (source.op() == spv::OpLoad) return loads_uniform(source.arg(0));
  bool is = is_pure_arithmetic(source.op());
  source.for_each_id(
      [&](std::size_t at) { is = is && (at == 1 || is_uniform(Value(module_, source.word(at)))); });
  return is;
}

bool QuadUniformDiscards::may_guard_descriptor(BlockIndex block) {
  if (!is_surveyed_) survey();
  if (descriptors_ == 0 || flow_[block].construct == 0 ||
      !entries_.contains(flow_[block].function.id())) {
    return false;
  }
  buffers_read_.clear();
  steps_left_ = kMaxSteps;
  for (BlockIndex header = flow_[block].construct; header != 0; header = flow_[header].construct) {
    if (steps_left_ == 0 || flow_[header].is_loop()) return false;
    --steps_left_;
    const Value condition = flow_[header].terminator.arg(0);
    // A switch on a constant only stands for early returns, which need not be uniform.
    const bool is_innermost = header == flow_[block].construct;
    if ((is_innermost && condition.constant()) || !is_uniform(condition)) return false;
  }
  return descriptors_ > buffers_read_.size();
}

}  // namespace shadermend::patches
