#include "spirv/edit/mesh_positions.hpp"

#include <algorithm>

#include "spirv/edit/variable_uses.hpp"

namespace shadermend {
namespace {

using Kind = VariableUse::Kind;

constexpr Word kZ = 2;
constexpr Word kW = 3;
// For stores of the whole array, which are unrolled.
constexpr Word kMaxUnrolledVertices = 4096;

// One array of positions, or of blocks that hold them.
class Positions {
 public:
  Positions(const BuiltinPlace& place, const PositionChange& change)
      : module_(place.variable.module()),
        place_(place),
        change_(change),
        depth_(place.member == Module::kNoMember ? 1 : 2) {}

  // A whole position is changed on its way. A load, or a store of a component that depends on
  // another, needs what the invocation wrote before: a Private mirror of the array.
  bool needs_mirror(const VariableUse& use) const {
    return use.kind == Kind::Load || (use.depth > depth_ && change_.z_depends_on_w);
  }

  Value add_mirror() {
    const Id length = place_.variable.type().pointee().definition().word(3);
    const Type array = module_.type(spv::OpTypeArray, {module_.float_type(4).id(), length});
    return mirror_ = module_.add_variable(spv::StorageClassPrivate, array);
  }

  void load(const VariableUse& use) const {
    if (use.depth < depth_) throw Declined("the mesh shader reads back whole vertices");
    if (module_.summary().has(spv::OpControlBarrier)) {
      throw Declined("the mesh shader may read positions that other invocations wrote");
    }
    Builder b = Builder::before(use.instruction);
    Value pointer = b.access(mirror_, use.index(0));
    if (use.depth > depth_) pointer = b.access(pointer, use.index(depth_));
    use.instruction.set_arg(use.instruction.op() == spv::OpLoad ? 0 : 1, pointer);
  }

  void store(const VariableUse& use) {
    change_stored(use, [&](Builder& b, Value stored) {
      if (use.depth > depth_) return component(b, use.index(0), use.index(depth_), stored);
      if (use.depth == depth_) return position(b, use.index(0), stored);
      return use.depth == 1 ? vertex(b, use.index(0), stored) : vertices(b, stored);
    });
  }

 private:
  Value position(Builder& b, Value index, Value stored) const {
    if (mirror_) b.store(b.access(mirror_, index), stored);
    return change_.apply(b, stored);
  }

  Value vertex(Builder& b, Value index, Value stored) const {
    if (place_.member == Module::kNoMember) return position(b, index, stored);
    return b.insert(stored, place_.member, position(b, index, b.extract(stored, place_.member)));
  }

  Value vertices(Builder& b, Value stored) {
    const Word length = stored.type().length().value_or(~Word{0});
    if (length > unroll_left_) throw Declined("the mesh shader stores too many vertices at once");
    unroll_left_ -= length;
    std::vector<Value> parts;
    for (Word index = 0; index < length; ++index) {
      const Value number = module_.uint(index);
      parts.push_back(vertex(b, number, b.extract(stored, index)));
    }
    return b.construct(stored.type(), parts);
  }

  Value component(Builder& b, Value index, Value which, Value stored) const {
    const auto fixed = which.constant();
    if (!fixed && change_.z_depends_on_w) {
      throw Declined("the mesh shader picks a position's component at run time");
    }
    if (mirror_) b.store(b.access(b.access(mirror_, index), which), stored);
    const Value whole = change_.z_depends_on_w ? b.load(b.access(mirror_, index))
                                               : b.fit(stored, module_.float_type(4));
    const Value changed = change_.apply(b, whole);
    if (change_.z_depends_on_w && fixed == kW) {
      Value real = b.access(place_.variable, index);
      if (place_.member != Module::kNoMember) real = b.access(real, place_.member);
      const Value z = b.extract(changed, kZ);
      b.store(b.access(real, kZ), z);
    }
    return b.op(spv::OpVectorExtractDynamic, stored.type(), {changed, which});
  }

  Module& module_;
  BuiltinPlace place_;
  const PositionChange& change_;
  Word depth_;  // Of a pointer to one position.
  Value mirror_;
  Word unroll_left_ = kMaxUnrolledVertices;
};

std::uint32_t change_place(const BuiltinPlace& place, const std::vector<VariableUse>& all,
                           const PositionChange& change) {
  std::vector<VariableUse> uses;
  for (const VariableUse& use : all) {
    if (use.kind == Kind::Chain || !touches(use, place)) continue;
    if (use.kind == Kind::Other) throw Declined("a pointer to a mesh position is passed on");
    uses.push_back(use);
  }
  Positions positions(place, change);
  const auto needs_mirror = [&](const VariableUse& use) { return positions.needs_mirror(use); };
  const Value mirror = std::ranges::any_of(uses, needs_mirror) ? positions.add_mirror() : Value();
  for (const EntryPoint& entry : entry_points(place.variable.module())) {
    if (!entry.lists(place.variable.id())) continue;
    if (entry.stage() != Stage::Mesh) throw Declined("another stage shares the mesh's positions");
    if (mirror) entry.add_to_interface(mirror);
  }
  std::uint32_t stores = 0;
  for (const VariableUse& use : uses) {
    if (use.kind == Kind::Load) {
      positions.load(use);
    } else {
      positions.store(use);
      ++stores;
    }
  }
  return stores;
}

}  // namespace

std::uint32_t change_mesh_positions(Module& module, const PositionChange& change) {
  const VariableUses uses(module, {spv::StorageClassOutput});
  std::vector<Value> done;
  std::uint32_t stores = 0;
  for (const EntryPoint& entry : entry_points(module, {Stage::Mesh})) {
    const auto place = find_builtin(entry, spv::StorageClassOutput, spv::BuiltInPosition);
    if (!place || std::ranges::find(done, place->variable) != done.end()) continue;
    done.push_back(place->variable);
    stores += change_place(*place, uses.all(), change);
  }
  return stores;
}

}  // namespace shadermend
