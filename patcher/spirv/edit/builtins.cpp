#include "spirv/edit/builtins.hpp"

#include <algorithm>
#include <map>

#include "spirv/edit/shadow.hpp"

namespace shadermend {
namespace {

std::string name_of(spv::BuiltIn builtin) {
  return std::string(grammar::name_of(grammar::Vocabulary::Builtin, builtin));
}

bool is_builtin(Instruction decoration, std::size_t kind_at, spv::BuiltIn builtin) {
  return decoration.word(kind_at) == spv::DecorationBuiltIn &&
         decoration.word(kind_at + 1) == static_cast<Word>(builtin);
}

void add_members(BuiltinPlaces& places, spv::StorageClass storage, Instruction decoration) {
  for (const Instruction variable : decoration.module().variables(storage)) {
    Type type = variable.type().pointee();
    if (type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray)
      type = type.element();
    if (type.id() == decoration.word(1)) places.push_back({variable.value(), decoration.word(2)});
  }
}

// An entry point, and the place at which it has a builtin.
struct Use {
  EntryPoint entry;
  std::size_t place;
};

// Leaves in `places` only those that `stages` use. Returns every use of them, by any stage.
std::vector<Use> find_uses(Module& module, Stages stages, BuiltinPlaces& places) {
  std::vector<Use> uses;
  if (places.empty()) return uses;
  // This declines a function that other stages share.
  if (module.summary().entry_points > 1) entry_points(module, stages);
  const std::vector<EntryPoint> entries = entry_points(module);
  std::optional<Usage> usage;
  std::size_t kept = 0;
  for (const BuiltinPlace& place : places) {
    const Id variable = place.variable.id();
    const std::size_t earlier = uses.size();
    for (const EntryPoint& entry : entries) {
      if (entry.lists(variable)) uses.push_back({entry, kept});
    }
    // Some old compilers leave builtins out of the interface, and drivers accept that.
    if (uses.size() == earlier) {
      if (!usage) usage.emplace(module);
      for (const EntryPoint& entry : entries) {
        if (!std::ranges::binary_search(usage->variables(entry.function_id()), variable)) continue;
        entry.add_to_interface(place.variable);
        uses.push_back({entry, kept});
      }
    }
    const auto own = uses.begin() + static_cast<std::ptrdiff_t>(earlier);
    if (std::any_of(own, uses.end(),
                    [&](const Use& use) { return stages.has(use.entry.stage()); })) {
      places[kept++] = place;
    } else {
      uses.erase(own, uses.end());
    }
  }
  places.resize(kept);
  return uses;
}

SmallVector<Value> variables_of(const BuiltinPlaces& places) {
  SmallVector<Value> variables;
  for (const BuiltinPlace& place : places) variables.push_back(place.variable);
  return variables;
}

Value workgroup_size_constant(Module& module) {
  Value size;
  if (!module.summary().has(spv::BuiltInWorkgroupSize)) return size;
  for (const Instruction decoration : module.builtin_decorations()) {
    if (decoration.op() != spv::OpDecorate ||
        !is_builtin(decoration, 2, spv::BuiltInWorkgroupSize)) {
      continue;
    }
    const Instruction constant = module.definition(decoration.word(1));
    if (constant.op() == spv::OpVariable) continue;
    if (size && !std::ranges::equal(size.definition().args(), constant.args())) {
      throw Declined("the module has WorkgroupSize constants that disagree");
    }
    size = constant.value();
  }
  return size;
}

}  // namespace

BuiltinPlaces find_builtins(Module& module, spv::StorageClass storage, spv::BuiltIn builtin) {
  BuiltinPlaces places;
  if (!module.summary().has(builtin)) return places;
  for (const Instruction decoration : module.builtin_decorations()) {
    if (decoration.words().back() != static_cast<Word>(builtin)) continue;
    if (decoration.op() == spv::OpMemberDecorate && is_builtin(decoration, 3, builtin)) {
      add_members(places, storage, decoration);
    } else if (decoration.op() == spv::OpDecorate && is_builtin(decoration, 2, builtin)) {
      const Instruction target = module.find_definition(decoration.word(1));
      if (target && target.op() == spv::OpUntypedVariableKHR) {
        throw Declined(name_of(builtin) + " is an untyped variable");
      }
      if (target && target.op() == spv::OpVariable &&
          target.word(3) == static_cast<Word>(storage)) {
        places.push_back({target.value()});
      }
    }
  }
  // A decoration can be written twice.
  const auto id_of = [](const BuiltinPlace& place) { return place.variable.id(); };
  if (places.size() < 2) return places;
  std::ranges::stable_sort(places, {}, id_of);
  const auto same = [](const auto& a, const auto& b) { return a.variable == b.variable; };
  places.resize(std::unique(places.begin(), places.end(), same) - places.begin());
  return places;
}

std::optional<BuiltinPlace> find_builtin(const EntryPoint& entry, spv::StorageClass storage,
                                         spv::BuiltIn builtin) {
  for (const BuiltinPlace& place : find_builtins(entry.module(), storage, builtin)) {
    if (entry.lists(place.variable.id())) return place;
  }
  return std::nullopt;
}

BuiltinPlace declare_builtin(const EntryPoint& entry, spv::StorageClass storage,
                             spv::BuiltIn builtin, Type type) {
  Module& module = entry.module();
  const BuiltinPlaces others = find_builtins(module, storage, builtin);
  for (const BuiltinPlace& place : others) {
    if (entry.lists(place.variable.id())) return place;
  }
  // Another entry point's input serves, and an old compiler's unlisted one must.
  const auto shared = std::ranges::find_if(others, [&](const BuiltinPlace& other) {
    return storage == spv::StorageClassInput && other.variable.type().pointee() == type;
  });
  const Value variable =
      shared != others.end() ? shared->variable : module.add_variable(storage, type);
  if (shared == others.end()) {
    module.append(Section::Decorations, spv::OpDecorate,
                  {variable.id(), spv::DecorationBuiltIn, static_cast<Word>(builtin)});
  }
  if (storage == spv::StorageClassInput && entry.stage() == Stage::Fragment && type.is_integer()) {
    module.decorate(variable.id(), spv::DecorationFlat);
  }
  entry.add_to_interface(variable);
  return {variable};
}

Value read_builtin(Builder& b, const EntryPoint& entry, spv::BuiltIn builtin, Type type) {
  const BuiltinPlace place = declare_builtin(entry, spv::StorageClassInput, builtin, type);
  return b.bitcast(b.load(place.pointer(b)), type);
}

Value workgroup_size(Builder& b, const EntryPoint& entry) {
  Module& module = b.module();
  const Type type = module.uint_type(3);
  if (const Value constant = workgroup_size_constant(module)) return b.bitcast(constant, type);
  if (const Instruction ids = entry.mode(spv::ExecutionModeLocalSizeId)) {
    return b.each_component(type, [&](Word axis) {
      const Value size(module, ids.word(3 + axis));
      if (size.type().width() == 32) return b.bitcast(size, type.scalar());
      return b.op(spv::OpUConvert, type.scalar(), {size});
    });
  }
  const Instruction sizes = entry.mode(spv::ExecutionModeLocalSize);
  if (!sizes) throw Declined("an entry point does not state its workgroup size");
  return module.composite(
      type, {module.uint(sizes.word(3)), module.uint(sizes.word(4)), module.uint(sizes.word(5))});
}

std::optional<std::array<std::uint64_t, 3>> fixed_workgroup_size(const EntryPoint& entry) {
  const Value constant = workgroup_size_constant(entry.module());
  const Instruction ids = entry.mode(spv::ExecutionModeLocalSizeId);
  const Instruction literals = entry.mode(spv::ExecutionModeLocalSize);
  if (!constant && !ids && !literals) return std::nullopt;
  std::array<std::uint64_t, 3> size{};
  for (Word axis = 0; axis < size.size(); ++axis) {
    const std::optional<std::uint64_t> along = constant ? constant.constant(axis)
                                               : ids    ? ids.arg(2 + axis).constant()
                                                        : literals.word(3 + axis);
    if (!along) return std::nullopt;
    size[axis] = *along;
  }
  return size;
}

std::uint32_t change_input(Module& module, Stages stages, spv::BuiltIn builtin,
                           Callback<Value(Builder&, const EntryPoint&, Value real)> compute) {
  BuiltinPlaces places = find_builtins(module, spv::StorageClassInput, builtin);
  if (places.empty()) return 0;
  const std::vector<Use> uses = find_uses(module, stages, places);
  const Shadows shadows = make_shadows(module, variables_of(places), Original::Keep);
  std::uint32_t changed = 0;
  std::optional<Usage> usage;
  for (const auto& [entry, index] : uses) {
    const Shadow& shadow = shadows[index];
    const BuiltinPlace& place = places[index];
    const bool is_wanted = stages.has(entry.stage());
    if (!is_wanted) {
      // A stage may list a builtin that it is not allowed to read.
      if (!usage) usage.emplace(module);
      const std::vector<Id> read = usage->variables(entry.function_id());
      if (!std::ranges::binary_search(read, shadow.copy.id())) continue;
    }
    Builder b = Builder::at_start(entry.function());
    if (!is_wanted || place.member != Module::kNoMember) copy_variable(b, shadow.copy, shadow.real);
    if (!is_wanted) continue;
    const Value real = b.load(BuiltinPlace{shadow.real, place.member}.pointer(b));
    const Value value = b.bitcast(compute(b, entry, real), real.type());
    b.store(place.pointer(b), value);
    ++changed;
  }
  return changed;
}

std::uint32_t replace_input(Module& module, Stages stages, spv::BuiltIn builtin,
                            Callback<Value(Builder&, const EntryPoint&)> compute) {
  BuiltinPlaces places = find_builtins(module, spv::StorageClassInput, builtin);
  if (places.empty()) return 0;
  const SmallVector<Value> declared = variables_of(places);
  for (const BuiltinPlace& place : places) {
    if (place.member != Module::kNoMember) throw Declined(name_of(builtin) + " is in a block");
  }
  const std::vector<Use> uses = find_uses(module, stages, places);
  // Those that no entry point uses are hidden too.
  make_shadows(module, declared, Original::Hide);
  for (const auto& [entry, index] : uses) {
    if (!stages.has(entry.stage())) throw Declined("another stage shares " + name_of(builtin));
    const Value copy = places[index].variable;
    Builder b = Builder::at_start(entry.function());
    b.store(copy, b.bitcast(compute(b, entry), copy.type().pointee()));
  }
  return static_cast<std::uint32_t>(std::max(uses.size(), declared.size()));
}

std::vector<Instruction> output_points(const EntryPoint& entry) {
  if (entry.stage() != Stage::Geometry) return entry.returns();
  Module& module = entry.module();
  if (module.summary().entry_points == 1) {
    return module.find({spv::OpEmitVertex, spv::OpEmitStreamVertex});
  }
  std::vector<Instruction> emits;
  for (const Id function : Usage(module).functions(entry.function_id())) {
    for (Instruction at = module.definition(function); at && at.op() != spv::OpFunctionEnd;
         at = at.next()) {
      if (at.op() == spv::OpEmitVertex || at.op() == spv::OpEmitStreamVertex) emits.push_back(at);
    }
  }
  return emits;
}

std::uint32_t change_output(Module& module, Stages stages, spv::BuiltIn builtin,
                            Callback<Value(Builder&, Value)> change) {
  BuiltinPlaces places = find_builtins(module, spv::StorageClassOutput, builtin);
  // Geometry entry points can share a function that emits.
  std::map<const Word*, std::size_t> done;
  for (const auto& [entry, index] : find_uses(module, stages, places)) {
    if (!stages.has(entry.stage())) continue;
    for (const Instruction point : output_points(entry)) {
      const auto [earlier, is_new] = done.emplace(point.words().data(), index);
      if (earlier->second != index)
        throw Declined("entry points with different outputs share an emit");
      if (!is_new) continue;
      Builder b = Builder::before(point);
      const Value pointer = places[index].pointer(b);
      const Value written = b.load(pointer);
      b.store(pointer, change(b, written));
      // Outputs are undefined after an emit, yet many shaders rely on them staying.
      if (point.op() != spv::OpReturn) Builder::after(point).store(pointer, written);
    }
  }
  return static_cast<std::uint32_t>(done.size());
}

}  // namespace shadermend
