// Values that only move, through variables, parameters and composites, are followed one scalar at a
// time, since a translator's register holds unrelated values side by side.
#include "spirv/edit/early_values.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/calls.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/analysis/uniform_sources.hpp"

namespace shadermend {
namespace {

// The result of a search that failed. One that writes nothing gives any value of the right type.
constexpr Value kNotEarly;

using Indices = SmallVector<Word, 4>;

Indices joined(Words first, Words second) {
  Indices both(first.begin(), first.end());
  both.append(second.begin(), second.end());
  return both;
}

bool starts_with(Words indices, Words start) {
  return indices.size() >= start.size() && std::ranges::equal(indices.first(start.size()), start);
}

bool only_moves(spv::Op op) {
  return (op >= spv::OpVectorShuffle && op <= spv::OpCopyObject) || op == spv::OpFunctionParameter;
}

bool is_variable_memory(Value pointer) {
  const Type type = pointer.type();
  return type.op() == spv::OpTypePointer && (type.storage() == spv::StorageClassFunction ||
                                             type.storage() == spv::StorageClassPrivate);
}

}  // namespace

class EarlyValues::Search {
 public:
  Search(EarlyValues& owner, std::span<const Instruction> path, Place place, bool write)
      : owner_(owner),
        flow_(owner.flow_),
        module_(flow_.module()),
        path_(path),
        place_(place.instruction),
        place_block_(place.block),
        write_(write) {
    // The rest of the block comes too late.
    for (Instruction at = place_; at != flow_[place_block_].terminator && owner.spend();
         at = at.next()) {
      too_late_.insert(at.id());
    }
  }

  // `frame` is the position in the path of the function that has the value.
  Value whole(Value value, std::size_t frame) {
    if (is_there(value, frame)) return value;
    const auto key = std::pair(value.id(), frame);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    if (!owner_.spend() || depth_ == kMaxDepth) return kNotEarly;
    ++depth_;
    const Instruction source = value.definition();
    const Value result =
        is_followed(source) ? assemble(value, value.type(), {}, frame) : repeat(source, frame);
    --depth_;
    return known_[key] = result;
  }

 private:
  static constexpr unsigned kMaxDepth = 48;  // It uses the host's stack.
  static constexpr Word kMaxParts = 16;

  Builder builder() const { return Builder::before(place_); }

  bool is_there(Value value, std::size_t frame) const {
    const BlockIndex block = flow_.block_of(value.id());
    if (block == 0) return frame == 0 || value.definition().op() != spv::OpFunctionParameter;
    return frame == 0 && flow_.dominates(block, place_block_) && !too_late_.contains(value.id());
  }

  static bool is_followed(Instruction source) {
    if (source.type().op() == spv::OpTypePointer) return false;
    return only_moves(source.op()) ||
           (source.op() == spv::OpLoad && is_variable_memory(source.arg(0)));
  }

  // Only constant indices are sure to be in bounds, and only a plain descriptor to be bound.
  static bool is_safe_to_read(Value pointer) {
    const AccessPath path = access_path(pointer);
    if (path.root.definition().op() != spv::OpVariable ||
        !std::ranges::all_of(path.indices, is_constant_expression)) {
      return false;
    }
    const Type type = path.root.type();
    return type.storage() == spv::StorageClassInput ||
           type.storage() == spv::StorageClassPushConstant ||
           (descriptor_behind(type) == Descriptor::UniformBuffer &&
            !points_to_descriptor_array(type));
  }

  static bool can_repeat(Instruction source) {
    const spv::Op op = source.op();
    if (op == spv::OpLoad) return source.size() == 4 && is_safe_to_read(source.arg(0));
    if (derives_pointer(op)) return is_safe_to_read(source.value());
    if (op == spv::OpExtInst) {
      const GLSLstd450 function = source.glsl();
      return function != GLSLstd450Bad && function != GLSLstd450Modf && function != GLSLstd450Frexp;
    }
    // The branch may be there to keep an integer divisor from being zero.
    const bool divides = op == spv::OpUDiv || op == spv::OpSDiv || op == spv::OpUMod ||
                         op == spv::OpSRem || op == spv::OpSMod;
    if (divides) return source.arg(1).constant().value_or(0) - 1 < 127;
    return is_arithmetic(op) || is_derivative(op);
  }

  Value repeat(Instruction source, std::size_t frame) {
    if (!can_repeat(source)) return kNotEarly;
    SmallVector<Value, 4> arguments;
    for (const Id id : source.args()) {
      arguments.push_back(whole(Value(module_, id), frame));
      if (!arguments.back()) return kNotEarly;
    }
    return write_ ? builder().clone_op(source, source.type(), arguments) : source.value();
  }

  Value assemble(Value value, Type type, const Indices& indices, std::size_t frame) {
    const spv::Op op = type.op();
    if (op == spv::OpTypeFloat || op == spv::OpTypeInt || op == spv::OpTypeBool) {
      return scalar(value, indices, frame);
    }
    const bool has_parts = op == spv::OpTypeVector || op == spv::OpTypeMatrix ||
                           op == spv::OpTypeArray || op == spv::OpTypeStruct;
    const Word count = has_parts ? type.length().value_or(0) : 0;
    if (count == 0 || count > kMaxParts || indices.size() > 2) return kNotEarly;
    SmallVector<Value, 4> parts;
    for (Word index = 0; index < count; ++index) {
      parts.push_back(assemble(value, type.element(index), joined(indices, {&index, 1}), frame));
      if (!parts.back()) return kNotEarly;
    }
    return write_ ? builder().construct(type, parts) : value;
  }

  // A scalar that is being followed back: part of a value, or of a variable.
  struct Trail {
    Value value;
    Indices indices;
    std::size_t frame;
  };

  Value scalar(Value value, const Indices& indices, std::size_t frame) {
    Trail trail{value, indices, frame};
    while (!is_there(trail.value, trail.frame) && is_followed(trail.value.definition())) {
      if (!owner_.spend() || !step_back(trail)) return kNotEarly;
      if (trail.value.type().op() == spv::OpTypePointer) return load_early(trail);
    }
    Value part = whole(trail.value, trail.frame);
    if (!part || !write_) return part;
    for (const Word index : trail.indices) part = builder().extract(part, index);
    return part;
  }

  Value load_early(const Trail& trail) const {
    if (!write_) return trail.value;
    Builder b = builder();
    Value pointer = trail.value;
    for (const Word index : trail.indices) pointer = b.access(pointer, index);
    return b.load(pointer);
  }

  Value argument_for(Value parameter, std::size_t frame) const {
    if (frame == 0) throw Malformed("a parameter stands inside a block");
    Value found;
    for_each_argument(path_[frame - 1], [&](Value argument, Id id) {
      if (id == parameter.id()) found = argument;
    });
    return found;
  }

  bool step_back(Trail& trail) {
    const Instruction source = trail.value.definition();
    Indices& indices = trail.indices;
    switch (source.op()) {
      case spv::OpFunctionParameter:
        trail.value = argument_for(trail.value, trail.frame--);
        return static_cast<bool>(trail.value);
      case spv::OpLoad: return find_store(trail, source);
      case spv::OpCompositeExtract: indices = joined(source.args().subspan(1), indices); break;
      case spv::OpCompositeInsert: {
        const Words target = source.args().subspan(2);
        if (!starts_with(indices, target)) {
          trail.value = source.arg(1);
          return true;
        }
        indices = Indices(indices.begin() + target.size(), indices.end());
        break;
      }
      case spv::OpVectorShuffle: {
        if (indices.empty()) return false;
        const Word component = source.word(5 + std::size_t{indices[0]});
        const Word first_count = source.arg(0).type().components();
        trail.value = source.arg(component < first_count ? 0 : 1);
        indices[0] = component < first_count ? component : component - first_count;
        return indices[0] < trail.value.type().components();
      }
      case spv::OpCompositeConstruct: return !indices.empty() && pick_constituent(trail, source);
      default: break;
    }
    trail.value = source.arg(0);
    return true;
  }

  static bool pick_constituent(Trail& trail, Instruction construct) {
    Word& index = trail.indices.front();
    std::size_t at = index;
    if (construct.type().is_vector()) {
      for (at = 0; index >= construct.arg(at).type().components(); ++at) {
        index -= construct.arg(at).type().components();
      }
    }
    trail.value = construct.arg(at);
    if (!construct.type().is_vector() || !trail.value.type().is_vector()) {
      trail.indices = Indices(trail.indices.begin() + 1, trail.indices.end());
    }
    return true;
  }

  // ---- Variables

  static constexpr Word kAnyIndex = ~Word{0};

  // The variable that a pointer leads into, through the parameters of the path's calls.
  Trail resolve(Value pointer, std::size_t frame) const {
    Trail found{pointer, {}, frame};
    for (;;) {
      const AccessPath path = access_path(found.value);
      Indices outer;
      for (const Value index : path.indices) {
        outer.push_back(static_cast<Word>(index.constant().value_or(kAnyIndex)));
      }
      found = {path.root, joined(outer, found.indices), found.frame};
      if (found.frame == 0 || path.root.definition().op() != spv::OpFunctionParameter) return found;
      found.value = argument_for(path.root, found.frame--);
    }
  }

  enum class Effect : std::uint8_t { None, Stores, Unknown };

  // A parameter of the outermost function could lead to any variable of its callers.
  static bool may_alias(Value a, Value b) {
    return a == b ||
           (a.type().storage() == b.type().storage() &&
            a.definition().op() != b.definition().op() &&
            a.type().storage() == spv::StorageClassPrivate) ||
           (a.definition().op() != spv::OpVariable && b.definition().op() != spv::OpVariable);
  }

  // After Effect::Stores, `depth` is the number of the scalar's indices that the pointer covers.
  Effect effect_on(const Trail& wanted, Instruction at, std::size_t frame, std::size_t& depth) {
    const spv::Op op = at.op();
    if (op == spv::OpStore) {
      if (!is_variable_memory(at.arg(0))) return Effect::None;
      const Trail target = resolve(at.arg(0), frame);
      if (!may_alias(target.value, wanted.value)) return Effect::None;
      if (target.value != wanted.value) return Effect::Unknown;
      depth = target.indices.size();
      if (starts_with(wanted.indices, target.indices)) return Effect::Stores;
      return std::ranges::count(target.indices, kAnyIndex) != 0 ? Effect::Unknown : Effect::None;
    }
    if (op == spv::OpFunctionCall && wanted.value.type().storage() == spv::StorageClassPrivate &&
        owner_.is_written_by_a_callee(wanted.value.id())) {
      return Effect::Unknown;
    }
    if (!grammar::layout_of(op).known) return Effect::Unknown;
    const bool may_write = op == spv::OpFunctionCall || op == spv::OpCopyMemory ||
                           (op == spv::OpExtInst && !module_.is_debug_info(at));
    if (!may_write) return Effect::None;
    for (const Id id : at.args()) {
      const Instruction operand = module_.find_definition(id);
      if (operand && grammar::layout_of(operand.op()).result_at == 2 &&
          is_variable_memory(operand.value()) &&
          may_alias(resolve(operand.value(), frame).value, wanted.value)) {
        return Effect::Unknown;
      }
    }
    return Effect::None;
  }

  // A translator changes part of a register by loading and storing all of it.
  bool stores_it_back(const Trail& wanted, Instruction store, BlockIndex block, std::size_t depth) {
    const Words inside = Words(wanted.indices).subspan(depth);
    Trail trail{store.arg(1), Indices(inside.begin(), inside.end()), 0};
    while (flow_.block_of(trail.value.id()) == block && owner_.spend()) {
      const Instruction source = trail.value.definition();
      if (source.op() == spv::OpLoad) {
        return source.arg(0) == store.arg(0) && std::ranges::equal(trail.indices, inside);
      }
      if (!only_moves(source.op()) || !step_back(trail)) break;
    }
    return false;
  }

  // Whether no way from a block's dominator to the block changes it.
  bool survives_to(const Trail& wanted, BlockIndex block, std::size_t frame) {
    std::set<BlockIndex> seen{flow_[block].dominator};
    std::vector<BlockIndex> pending{block};
    while (!pending.empty()) {
      const BlockIndex to = pending.back();
      pending.pop_back();
      for (const BlockIndex from : flow_.predecessors(to)) {
        if (!flow_[from].reachable || !seen.insert(from).second) continue;
        pending.push_back(from);
        for (Instruction at = flow_[from].label; at != flow_[from].terminator; at = at.next()) {
          std::size_t depth = 0;
          const Effect effect =
              owner_.spend() ? effect_on(wanted, at, frame, depth) : Effect::Unknown;
          if (effect == Effect::Unknown) return false;
          if (effect == Effect::Stores && !stores_it_back(wanted, at, from, depth)) return false;
        }
      }
    }
    return true;
  }

  // Leads the trail to the value that was last stored, or to the variable itself if that already
  // holds it at the place.
  bool find_store(Trail& trail, Instruction load) {
    Trail wanted = resolve(load.arg(0), trail.frame);
    wanted.indices = joined(wanted.indices, trail.indices);
    if (std::ranges::count(wanted.indices, kAnyIndex) != 0) return false;
    std::size_t frame = trail.frame;
    for (Instruction at = load; frame != 0 || at != place_;) {
      if (!owner_.spend()) return false;
      if (at.op() == spv::OpLabel) {
        const BlockIndex block = flow_.block_of(at.id());
        if (flow_[block].dominator != 0) {
          if (!survives_to(wanted, block, frame)) return false;
          at = flow_[flow_[block].dominator].terminator;
        } else if (frame != 0) {
          at = path_[--frame];
        } else {
          return false;
        }
        continue;
      }
      at = at.previous();
      if (is_arithmetic(at.op()) || only_moves(at.op()) || at.op() == spv::OpLoad) continue;
      std::size_t depth = 0;
      const Effect effect = effect_on(wanted, at, frame, depth);
      if (effect == Effect::Unknown) return false;
      if (effect == Effect::None) continue;
      const Words inside = Words(wanted.indices).subspan(depth);
      trail = {at.arg(1), Indices(inside.begin(), inside.end()), frame};
      return true;
    }
    // A callee's own variable that nothing has written does not exist yet.
    if (wanted.frame != 0 && flow_.block_of(wanted.value.id()) != 0) return false;
    trail = std::move(wanted);
    return is_there(trail.value, 0);
  }

  EarlyValues& owner_;
  const ControlFlow& flow_;
  Module& module_;
  std::span<const Instruction> path_;
  Instruction place_;
  BlockIndex place_block_;
  bool write_;
  unsigned depth_ = 0;
  std::set<Id> too_late_;
  std::map<std::pair<Id, std::size_t>, Value> known_;
};

EarlyValues::EarlyValues(const ControlFlow& flow)
    : flow_(flow),
      first_steps_(std::size_t{64} * flow.module().summary().instructions + (1 << 16)) {}

bool EarlyValues::can_compute(Value value, std::span<const Instruction> path, Place place) {
  return Search(*this, path, place, false).whole(value, path.size() - 1) && spend();
}

Value EarlyValues::compute(Value value, std::span<const Instruction> path, Place place) {
  const Value result = Search(*this, path, place, true).whole(value, path.size() - 1);
  if (!result) throw Declined("a value cannot be computed earlier");
  return result;
}

bool EarlyValues::is_written_by_a_callee(Id variable) {
  Module& module = flow_.module();
  if (!callee_writes_) {
    IdMap& written = callee_writes_.emplace(module.id_space());
    std::set<Id> entries;
    for (const EntryPoint& entry : entry_points(module)) entries.insert(entry.function_id());
    bool is_callee = false;
    for (const Instruction at :
         module.find({spv::OpFunction, spv::OpStore, spv::OpCopyMemory, spv::OpFunctionCall,
                      GLSLstd450Modf, GLSLstd450Frexp})) {
      if (at.op() == spv::OpFunction) {
        is_callee = !entries.contains(at.id());
      } else if (is_callee) {
        const bool has_one_target = at.op() == spv::OpStore || at.op() == spv::OpCopyMemory;
        for (const Id id : has_one_target ? at.args().first(1) : at.args()) {
          written[root_of_path(Value(module, id)).id()] = 1;
        }
      }
    }
  }
  return callee_writes_->get(variable) != 0 || module.definition(variable).op() != spv::OpVariable;
}

}  // namespace shadermend
