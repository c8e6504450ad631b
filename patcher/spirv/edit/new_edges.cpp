#include "spirv/edit/new_edges.hpp"

#include "spirv/analysis/descriptors.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend {
namespace {

// For one use of a pointer or an image.
constexpr unsigned kMaxRecomputed = 32;

Value zero_or_undefined(Type type) {
  Module& module = type.module();
  const Type scalar = type.scalar();
  const bool has_zero = scalar.is_bool() || scalar.is_integer() || scalar.is_float();
  return module.constant(has_zero ? spv::OpConstantNull : spv::OpUndef, type, {});
}

bool is_address(Type type) {
  return type.op() == spv::OpTypePointer &&
         type.storage() == spv::StorageClassPhysicalStorageBuffer;
}

bool is_cooperative_matrix(Type type) {
  return type.op() == spv::OpTypeCooperativeMatrixKHR ||
         type.op() == spv::OpTypeCooperativeMatrixNV;
}

// Vulkan allows no offsets or strides in the type of a local variable.
bool has_layout(Type type) {
  Module& module = type.module();
  return (type.op() == spv::OpTypeStruct &&
          module.decoration(type.id(), spv::DecorationOffset, 0)) ||
         (type.op() == spv::OpTypeArray &&
          module.decoration(type.id(), spv::DecorationArrayStride));
}

[[noreturn]] void decline_value(Id id) {
  throw Declined("a new branch would skip the definition of %" + std::to_string(id) +
                 ", which cannot be kept in a variable; replace this shader instead");
}

class UseRepair {
 public:
  explicit UseRepair(const ControlFlow& flow)
      : flow_(flow), module_(flow.module()), dominated_(flow.end()) {}

  void repair_phis(BlockIndex index) {
    for (const Instruction phi : phis_of(flow_[index].label)) repair_phi(phi);
  }

  void repair_block(BlockIndex index) {
    const Block& block = flow_[index];
    for (Instruction user = block.label; user != block.terminator;) {
      user = user.next();
      if (user.op() == spv::OpPhi) {
        repair_phi(user);
        continue;
      }
      // Taking literals for ids too is much quicker than asking the grammar.
      for (const Word word : user.words().subspan(1)) {
        if (!is_cut_off(word, index)) continue;
        if (!grammar::layout_of(user.op()).known) decline_value(word);
        user.for_each_id([&](std::size_t at) {
          if (is_cut_off(user.word(at), index)) repair_use(user, at, user, index);
        });
        break;
      }
    }
  }

 private:
  bool is_cut_off(Id id, BlockIndex use) {
    const BlockIndex home = flow_.block_of(id);
    if (home == 0 || home == use || dominated_[home] == use) return false;
    if (flow_[home].id == id) return false;
    if (!flow_.dominates(home, use)) return true;
    dominated_[home] = use;
    return false;
  }

  void repair_phi(Instruction phi) {
    for (std::size_t at = 3; at + 1 < phi.size(); at += 2) {
      const BlockIndex parent = flow_.block_of(phi.word(at + 1));
      if (flow_[parent].reachable && is_cut_off(phi.word(at), parent)) {
        repair_use(phi, at, flow_[parent].terminator, parent);
      }
    }
  }

  // The value is needed at `place`, which is in `block`.
  void repair_use(Instruction first_user, std::size_t first_at, Instruction place,
                  BlockIndex block) {
    std::vector<std::pair<Instruction, std::size_t>> uses{{first_user, first_at}};
    for (std::size_t done = 0; done < uses.size(); ++done) {
      const auto [user, at] = uses[done];
      const Value value(module_, user.word(at));
      if (done > kMaxRecomputed) decline_value(value.id());
      const Instruction definition = value.definition();
      const bool recomputes = can_be_recomputed(definition);
      const Value variable = recomputes ? Value() : variable_for(value);
      Builder b = Builder::before(done == 0 ? place : user);
      const Value copy =
          recomputes ? b.op(definition.op(), value.type(), definition.args()) : b.load(variable);
      if (module_.decoration(value.id(), spv::DecorationNonUniform)) {
        module_.decorate(copy.id(), spv::DecorationNonUniform);
      }
      user.set_word(at, copy.id());
      const Instruction made = copy.definition();
      made.for_each_id([&](std::size_t operand) {
        if (is_cut_off(made.word(operand), block)) uses.emplace_back(made, operand);
      });
    }
  }

  Value variable_for(Value value) {
    if (!types_) {
      types_.emplace(module_);
      variables_ = IdMap(module_.id_space());
    }
    if (const Id known = variables_.get(value.id())) return {module_, known};
    const Type type = value.type();
    const bool has_zero =
        (types_->is_plain(type) && !has_layout(type)) || is_cooperative_matrix(type);
    if (!has_zero && !is_address(type)) decline_value(value.id());
    const Value variable = Builder::add_local(flow_[flow_.block_of(value.id())].function, type,
                                              has_zero ? module_.null(type) : Value());
    if (!has_zero) module_.decorate(variable.id(), spv::DecorationAliasedPointer);
    Builder::after(value.definition()).store(variable, value);
    variables_[value.id()] = variable.id();
    return variable;
  }

  const ControlFlow& flow_;
  Module& module_;
  std::vector<BlockIndex> dominated_;  // For each block, the latest that it was found to dominate.
  std::optional<PlainTypes> types_;
  IdMap variables_;
};

}  // namespace

bool can_be_recomputed(Instruction definition) {
  switch (definition.op()) {
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpImageTexelPointer:
    case spv::OpSampledImage:
    case spv::OpImage: return true;
    case spv::OpCopyObject:
      if (definition.type().op() == spv::OpTypePointer) return true;
      [[fallthrough]];
    case spv::OpLoad: return descriptor_of(definition.type()) != Descriptor::None;
    default: return false;
  }
}

void add_phi_parents(const ControlFlow& flow, BlockIndex target, std::span<const Id> parents) {
  for (const Instruction phi : phis_of(flow[target].label)) {
    std::vector<Word> words(phi.words().begin() + 1, phi.words().end());
    Id value = 0;
    BlockIndex earliest = flow.end();
    for (std::size_t at = 3; at + 1 < phi.size(); at += 2) {
      const BlockIndex parent = flow.block_of(phi.word(at + 1));
      if (parent >= earliest) continue;
      // A back edge would bring what a loop's last run left.
      if (parent != 0 && (!flow[parent].reachable || flow.dominates(target, parent))) continue;
      earliest = parent;
      value = phi.word(at);
    }
    if (value == 0) value = zero_or_undefined(phi.type()).id();
    for (const Id parent : parents) words.insert(words.end(), {value, parent});
    phi.rewrite(spv::OpPhi, words);
  }
}

bool needs_repair(const ControlFlow& flow, BlockIndex from, BlockIndex to) {
  const Block& target = flow[to];
  return !target.reachable || !flow.dominates(target.dominator, from) ||
         !phis_of(target.label).empty();
}

void return_from(const Block& block) {
  const Type result = block.function.type();
  if (result.op() == spv::OpTypeVoid) {
    block.terminator.rewrite(spv::OpReturn, {});
  } else {
    block.terminator.rewrite(spv::OpReturnValue, {zero_or_undefined(result).id()});
  }
}

void repair_flow(const ControlFlow& before) {
  const ControlFlow flow(before.module());
  UseRepair uses(flow);
  std::vector<bool> lost_dominators(flow.end());
  for (const BlockIndex index : flow.order()) {
    const Block& block = flow[index];
    flow.read_ahead(index);
    const BlockIndex old = before.block_of(block.id);
    if (old != 0 && !before[old].reachable) {
      if (block.dominator > index) {
        throw Declined("unreachable block %" + std::to_string(block.label.id()) +
                       " comes before the code that would lead to it; replace this shader instead");
      }
      if (block.terminator.op() == spv::OpUnreachable) return_from(block);
    }
    // A block that was split is known by its terminator, which stays with the last part.
    lost_dominators[index] =
        lost_dominators[block.dominator] ||
        (old != 0 && flow[block.dominator].terminator != before[before[old].dominator].terminator);
    if (lost_dominators[index]) {
      uses.repair_block(index);
    } else {
      uses.repair_phis(index);
    }
  }
}

}  // namespace shadermend
