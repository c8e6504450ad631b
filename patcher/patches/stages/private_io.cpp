// Metal, Direct3D and WGSL pass inputs and outputs as parameters, so translators to them keep
// copies in globals. Drivers that mishandle an output that is read back, indexed, or written more
// than once are spared the same way.
#include <algorithm>

#include "pass/pass.hpp"
#include "patches/stages/interface_use.hpp"
#include "spirv/edit/builtins.hpp"
#include "spirv/edit/plain_types.hpp"
#include "spirv/edit/shadow.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

constexpr Stages kTessellation{Stage::TessControl, Stage::TessEvaluation};
constexpr Stages kSharedOutputs{Stage::TessControl, Stage::Task, Stage::Mesh};
constexpr Stages kPerVertexInputs = kTessellation | Stages{Stage::Geometry};
constexpr Word kMaxGeometryVertices = 6;

bool can_change_while_running(Module& module, Id variable, Stages stages) {
  if (module.decoration(variable, spv::DecorationVolatile)) return true;
  const std::optional<Word> builtin = module.decoration_value(variable, spv::DecorationBuiltIn);
  if (!builtin) return false;
  if (builtin == spv::BuiltInHelperInvocation) return true;
  return builtin == spv::BuiltInRayTmaxKHR && stages.has(Stage::Intersection);
}

bool is_per_vertex(Value variable, Stages stages) {
  Module& module = variable.module();
  const Type type = variable.type().pointee();
  if (!stages.has_any(kPerVertexInputs) || type.op() != spv::OpTypeArray) return false;
  const std::optional<Word> builtin =
      module.decoration_value(variable.id(), spv::DecorationBuiltIn);
  return builtin != spv::BuiltInTessLevelOuter && builtin != spv::BuiltInTessLevelInner &&
         !module.decoration(variable.id(), spv::DecorationPatch) &&
         !module.decoration(type.element().id(), spv::DecorationPatch, 0);
}

// The inputs and outputs that the entry points list, but for those that cannot have a copy.
InterfaceUse::Variables candidates(Module& module, const std::vector<EntryPoint>& entries) {
  IdMap listers(module.id_space());  // The bits of their stages.
  std::size_t geometry_entries = 0;
  for (const EntryPoint& entry : entries) {
    geometry_entries += entry.stage() == Stage::Geometry;
    for (const Instruction declaration : entry.declarations()) {
      const auto bit = static_cast<Word>(Stages{stage_of(declaration.word(1))}.bits());
      for (const Id id : EntryPoint(declaration).interface()) listers[id] |= bit;
    }
  }
  // Only with these can an input or output have a type that a Private variable cannot.
  std::optional<PlainTypes> types;
  if (module.has_capability(spv::CapabilityStorageInputOutput16) ||
      module.has_capability(spv::CapabilityPhysicalStorageBufferAddresses)) {
    types.emplace(module);
  }
  InterfaceUse::Variables found(module.workspace());
  for (const Instruction global : module.variables()) {
    const bool is_output = global.word(3) == spv::StorageClassOutput;
    if (!is_output && global.word(3) != spv::StorageClassInput) continue;
    const Stages stages = Stages::from_bits(listers.get(global.id()));
    if (stages.empty() || stages.has(Stage::Other)) continue;
    // Geometry entry points can share an emit, which could not tell whose outputs to copy.
    const bool is_shared =
        stages.has_any(kSharedOutputs) || (stages.has(Stage::Geometry) && geometry_entries > 1);
    if (is_output ? is_shared : can_change_while_running(module, global.id(), stages)) continue;
    const Type type = global.type().pointee();
    const bool is_array = type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray;
    if ((is_array && !type.length()) || (types && !types->is_plain(type))) continue;
    found.push_back(
        {global.value(), is_output, !is_output && is_per_vertex(global.value(), stages)});
  }
  return found;
}

// gl_PerVertex has all its members whether or not the module has their capabilities.
bool may_touch(Type block, Word member, Stage stage) {
  Module& module = block.module();
  const std::optional<Word> builtin =
      module.decoration_value(block.id(), spv::DecorationBuiltIn, member);
  if (builtin == spv::BuiltInClipDistance)
    return module.has_capability(spv::CapabilityClipDistance);
  if (builtin == spv::BuiltInCullDistance)
    return module.has_capability(spv::CapabilityCullDistance);
  if (builtin != spv::BuiltInPointSize || !kPerVertexInputs.has(stage)) return true;
  return module.has_capability(stage == Stage::Geometry ? spv::CapabilityGeometryPointSize
                                                        : spv::CapabilityTessellationPointSize);
}

using Parts = SmallVector<Word, 4>;  // Or just kEveryPart.

// What one entry point copies of one variable.
struct Copy {
  const InterfaceUse::Variable* variable;
  std::size_t place;  // Among the variables that get a shadow.
  Parts parts;
  Shadow shadow;
};

void copy_parts(Builder& b, const Parts& parts, Value to, Value from) {
  for (const Word part : parts) {
    const bool whole = part == InterfaceUse::kEveryPart;
    const Value target = whole ? to : b.access(to, part);
    copy_variable(b, target, whole ? from : b.access(from, part));
  }
}

void copy_in(Builder& b, const EntryPoint& entry, const Copy& copy) {
  const auto [to, from] = copy.shadow;
  if (!copy.variable->per_vertex) return copy_parts(b, copy.parts, to, from);
  Module& module = b.module();
  const auto copy_vertex = [&, shadow = copy.shadow](Value vertex) {
    const Value target = b.access(shadow.copy, vertex);
    copy_parts(b, copy.parts, target, b.access(shadow.real, vertex));
  };
  const Word length = from.type().pointee().length().value_or(0);
  if (!kTessellation.has(entry.stage()) && length <= kMaxGeometryVertices) {
    for (Word vertex = 0; vertex < length; ++vertex) copy_vertex(module.uint(vertex));
    return;
  }
  Value count = module.uint(length);
  // The array has room for the largest patch, and what lies past this one may not be read.
  if (kTessellation.has(entry.stage())) {
    const Value vertices = read_builtin(b, entry, spv::BuiltInPatchVertices, module.int_type());
    count = b.glsl(GLSLstd450UMin, {b.to_unsigned(vertices), count});
  }
  const Value first = module.uint(0);
  b.count_loop(first, count, module.uint(1), copy_vertex);
}

void wrap(const EntryPoint& entry, const std::vector<Copy>& copies) {
  Module& module = entry.module();
  const auto copy_out = [&](Builder& b, std::span<const Value>) {
    for (const Copy& copy : copies) {
      if (copy.variable->is_output) copy_parts(b, copy.parts, copy.shadow.real, copy.shadow.copy);
    }
    return Value();
  };
  if (entry.stage() == Stage::Geometry) {
    const Id flush = Builder::function(module.void_type(), {}, copy_out);
    for (const Instruction emit : output_points(entry)) Builder::before(emit).call(flush);
  }
  const auto body = [&](Builder& b, std::span<const Value>) {
    for (const Copy& copy : copies) {
      if (!copy.variable->is_output) copy_in(b, entry, copy);
    }
    b.call(entry.function_id());
    return entry.stage() == Stage::Geometry ? Value() : copy_out(b, {});
  };
  const Id wrapper = Builder::function(module.void_type(), {}, body);
  for (const Instruction mode : entry.modes()) mode.set_word(1, wrapper);
  for (const Instruction declaration : entry.declarations()) declaration.set_word(2, wrapper);
}

// Only what the entry point touches is copied: a read of SampleId or a write to FragDepth, for
// one, changes how the driver runs the shader. `functions` is sorted, or empty for all.
Parts parts_to_copy(const InterfaceUse& use, Word number, Stage stage,
                    const std::vector<Id>& functions) {
  const InterfaceUse::Variable& variable = use.variables[number];
  Parts parts;
  for (auto access =
           std::ranges::lower_bound(use.accesses, number, {}, &InterfaceUse::Access::variable);
       access != use.accesses.end() && access->variable == number; ++access) {
    if (!functions.empty() && !std::ranges::binary_search(functions, access->function)) continue;
    if (parts.empty() || parts.back() != access->part) parts.push_back(access->part);
  }
  const bool is_whole = !parts.empty() && parts.back() == InterfaceUse::kEveryPart;
  if (!is_whole && !has_initializer(variable.variable)) return parts;
  const Type type = type_with_parts(variable);
  if (type.op() != spv::OpTypeStruct) return {InterfaceUse::kEveryPart};
  parts.clear();
  for (Word member = 0; member < type.length(); ++member) {
    if (may_touch(type, member, stage)) parts.push_back(member);
  }
  return parts;
}

// These stages copy in ways of their own, so they cannot share a wrapper with another.
void decline_if_mixed(const EntryPoint& entry) {
  Stages stages;
  for (const Instruction declaration : entry.declarations())
    stages.add(stage_of(declaration.word(1)));
  if (stages.has_any(kPerVertexInputs) && stages != Stages{entry.stage()}) {
    Pass::decline("one function is the entry point of different stages");
  }
}

void run(Pass& pass) {
  Module& module = pass.module();
  const std::vector<EntryPoint> entries = entry_points(module);
  std::ranges::for_each(entries, decline_if_mixed);
  InterfaceUse use{candidates(module, entries)};
  if (use.variables.empty()) return;
  use.trace(module);

  SmallVector<Word, 32> numbers;
  SmallVector<Value> variables(module.workspace());
  for (Word number = 0; number < use.variables.size(); ++number) {
    if (!use.variables[number].is_used || use.variables[number].is_pinned) continue;
    numbers.push_back(number);
    variables.push_back(use.variables[number].variable);
  }
  if (variables.empty()) {
    if (std::ranges::none_of(use.variables, &InterfaceUse::Variable::is_pinned)) return;
    Pass::decline("each input and output is interpolated explicitly, volatile or passed on");
  }

  std::optional<Usage> usage;
  if (use.uncalled_functions != 1) usage.emplace(module);
  std::vector<std::vector<Copy>> copies(entries.size());
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const EntryPoint& entry = entries[at];
    const auto listed = entry.interface();
    std::vector<Id> functions = usage ? usage->functions(entry.function_id()) : std::vector<Id>();
    std::ranges::sort(functions);
    copies[at].reserve(std::min(variables.size(), listed.size()));
    for (std::size_t place = 0; place < variables.size(); ++place) {
      if (!std::ranges::binary_search(listed, variables[place].id())) continue;
      Parts parts = parts_to_copy(use, numbers[place], entry.stage(), functions);
      if (parts.empty()) continue;
      copies[at].push_back({&use.variables[numbers[place]], place, std::move(parts)});
    }
  }

  const auto is_pinned = [&](const TracedUse& each) {
    return use.variables[each.number].is_pinned;
  };
  const Shadows shadows =
      make_shadows(module, variables, Original::Keep,
                   {use.uses.begin(), std::remove_if(use.uses.begin(), use.uses.end(), is_pinned)});
  for (std::size_t at = 0; at < entries.size(); ++at) {
    for (Copy& copy : copies[at]) copy.shadow = shadows[copy.place];
    if (!copies[at].empty()) wrap(entries[at], copies[at]);
  }
  pass.count(static_cast<std::uint32_t>(variables.size()));
}

}  // namespace

extern constexpr Patch private_io{
    .name = "private-io",
    .group = Group::Emulations,
    .neutral = true,
    .summary = "Makes the shader's code work on private copies of its inputs and outputs.",
    .mends =
        "Colours are wrong, vertices stray or the driver's compiler crashes, because it "
        "mishandles an output that is read back or written more than once, or an input or output "
        "that is indexed or used inside a function.",
    .cost =
        "A new entry point copies the inputs in, calls the old one, and copies the outputs out; a "
        "geometry shader copies them out at each emit. Drivers remove most of the copies, but not "
        "those of a tessellation shader's input arrays.",
    .declines =
        "It leaves HelperInvocation and other volatile inputs, inputs that go to interpolateAt*, "
        "the outputs of tessellation-control, task and mesh shaders, pointers, arrays sized by a "
        "specialization constant, and 16-bit variables where the module has only 16-bit storage.",
    .triggers = {spv::StorageClassInput, spv::StorageClassOutput},
    .run = run,
};

}  // namespace shadermend::patches
