// An output that a shader does not write is undefined. Direct3D's drivers tend to give zero.
#include <algorithm>
#include <utility>

#include "pass/pass.hpp"
#include "spirv/edit/output_parts.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend::patches {
namespace {

// The outputs of tessellation-control and mesh shaders are shared: a store would race.
constexpr Stages kStages{Stage::Vertex, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment};

constexpr std::array kZeroedIfWritten{
    spv::BuiltInClipDistance,  spv::BuiltInCullDistance, spv::BuiltInLayer,
    spv::BuiltInViewportIndex, spv::BuiltInPrimitiveId,  spv::BuiltInPrimitiveShadingRateKHR};

// Zero would drop the fragment or the point for the others. A builtin that is never written is
// left too: compilers declare some without the capability to use them.
bool wants_zero(Word builtin, const BuiltinPlace& place, const std::vector<VariableUse>& uses) {
  if (builtin == spv::BuiltInPosition) return true;
  return std::ranges::count(kZeroedIfWritten, enumerant<spv::BuiltIn>(builtin)) != 0 &&
         may_write(uses, place);
}

struct Targets {
  void add(Value output, const std::vector<VariableUse>& uses, bool has_null) {
    Module& module = output.module();
    const Type type = output.type().pointee();
    const auto builtin_of = [&](Id target, Word member) {
      return module.decoration_value(target, spv::DecorationBuiltIn, member);
    };
    if (const auto builtin = builtin_of(output.id(), Module::kNoMember)) {
      if (wants_zero(*builtin, {output}, uses)) places.push_back({output});
    } else if (type.op() == spv::OpTypeStruct && builtin_of(type.id(), 0)) {
      const std::size_t members = std::min(type.definition().arg_count(), kMaxOutputParts);
      for (Word member = 0; member < members; ++member) {
        const Word kind = builtin_of(type.id(), member).value_or(spv::BuiltInMax);
        if (wants_zero(kind, {output, member}, uses)) places.push_back({output, member});
      }
    } else if (has_null) {
      places.push_back({output});
    } else {
      // A 16-bit number can be converted from a wider zero, but a buffer address has none.
      for (OutputPart& part : parts_of(output)) {
        if (part.type.is_float() || part.type.is_integer()) parts.push_back(std::move(part));
      }
    }
  }

  void zero(Builder b) const {
    for (const BuiltinPlace& place : places) {
      const Value pointer = place.pointer(b);
      b.store(pointer, b.module().null(pointer.type().pointee()));
    }
    for (const OutputPart& part : parts) part.store(b, b.module().null(part.wide_type()));
  }

  // An emit leaves outputs undefined. To zero them again would break the many shaders that set
  // one once for a whole strip.
  void keep_across(Instruction emit) const {
    Builder before = Builder::before(emit);
    Builder after = Builder::after(emit);
    for (const BuiltinPlace& place : places) {
      const Value pointer = place.pointer(before);
      after.store(pointer, before.load(pointer));
    }
    for (const OutputPart& part : parts) part.store(after, part.load(before));
  }

  BuiltinPlaces places;
  std::vector<OutputPart> parts;
};

// Older versions of DXC list every stage's outputs in each entry point.
IdMap listed_by_several_stages(Module& module) {
  if (module.summary().entry_points < 2) return {};
  IdMap several(module.id_space());
  IdMap latest(module.id_space());  // One more than the stage.
  for (const EntryPoint& entry : entry_points(module)) {
    const Word stage = static_cast<Word>(entry.stage()) + 1;
    for (const Id id : entry.interface()) {
      const Word before = std::exchange(latest[id], stage);
      if (before != 0 && before != stage) several[id] = 1;
    }
  }
  return several;
}

// Dual-source blending limits the locations that a shader may use, but not those that it declares.
bool has_second_source(const EntryPoint& entry) {
  if (!entry.module().summary().has(spv::DecorationIndex)) return false;
  return std::ranges::any_of(outputs_of(entry), [](Value output) {
    return output.module().decoration_value(output.id(), spv::DecorationIndex) == 1U;
  });
}

// In most modules it does not matter what the code writes.
VariableUses uses_that_matter(Module& module) {
  const ModuleSummary& summary = module.summary();
  const bool matter =
      summary.entry_points > 1 || summary.stages.has(Stage::Geometry) ||
      summary.has(spv::DecorationIndex) ||
      std::ranges::any_of(kZeroedIfWritten, [&](spv::BuiltIn each) { return summary.has(each); });
  return matter ? VariableUses(module, {spv::StorageClassOutput}) : VariableUses();
}

void run(Pass& pass) {
  const VariableUses uses = uses_that_matter(pass.module());
  std::optional<PlainTypes> types;
  if (pass.module().has_capability(spv::CapabilityPhysicalStorageBufferAddresses) ||
      pass.module().has_capability(spv::CapabilityStorageInputOutput16)) {
    types.emplace(pass.module());
  }
  const IdMap doubtful = listed_by_several_stages(pass.module());
  for (const EntryPoint& entry : entry_points(pass.module(), kStages)) {
    const std::vector<VariableUse> own = uses.by(entry);
    const bool blends_two = has_second_source(entry);
    Targets targets;
    for (const Value output : outputs_of(entry)) {
      const bool must_stay_unused = doubtful.get(output.id()) != 0 ||
                                    (blends_two && pass.module().decoration_value(
                                                       output.id(), spv::DecorationLocation) != 0U);
      if (must_stay_unused && !may_write(own, {output})) continue;
      if (has_initializer(output)) continue;
      targets.add(output, own, !types || types->is_plain(output.type().pointee()));
    }
    targets.zero(Builder::at_start(entry.function()));
    for (const VariableUse& use : own) {
      if (use.kind == VariableUse::Kind::Emit && !uses.is_shared(use)) {
        targets.keep_across(use.instruction);
      }
    }
    pass.count(static_cast<std::uint32_t>(targets.places.size() + targets.parts.size()));
  }
}

}  // namespace

extern constexpr Patch zero_outputs{
    .name = "zero-outputs",
    .group = Group::Memory,
    .neutral = true,
    .summary =
        "Starts every output at zero. In a geometry shader, outputs also keep their values after "
        "an emit.",
    .mends =
        "Colours flicker or stray triangles appear, because a shader leaves an output, or part of "
        "one, unwritten on some path.",
    .cost =
        "Each output gains one store, which drivers drop where the shader always writes that "
        "output.",
    .declines =
        "It leaves depth, stencil, the sample mask and the point size, for which zero is no "
        "harmless value. Apart from the position, it leaves any builtin that the shader never "
        "writes. It does not change tessellation-control and mesh shaders, whose invocations share "
        "their outputs. Where a translator fills an output from a private register, as vkd3d and "
        "DXVK often do, use zero-locals.",
    .stages = kStages,
    .triggers = {spv::StorageClassOutput},
    .run = run,
};

}  // namespace shadermend::patches
