// Points are one pixel wide in Direct3D. In Vulkan their size is undefined unless it is written.
#include <algorithm>

#include "pass/pass.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

using Kind = VariableUse::Kind;
constexpr auto kOutput = spv::StorageClassOutput;

// Compilers that initialize every output give it 0, which is no size.
bool starts_with_size(const BuiltinPlace& size) {
  if (!has_initializer(size.variable)) return false;
  Value initial = size.variable.definition().arg(1);
  if (initial.definition().op() == spv::OpConstantNull) return false;
  if (size.member != Module::kNoMember && block_depth(size.variable) == 0) {
    initial = initial.definition().arg(size.member);
  }
  return initial.constant() != 0U;
}

bool is_in_first_block(Instruction instruction) {
  unsigned labels = 0;
  for (Instruction at = instruction; at && at.op() != spv::OpFunction; at = at.previous()) {
    if (at.op() == spv::OpLabel && ++labels == 2) return false;
  }
  return true;
}

// Where only some paths write it, a store at the start can serve the others.
bool has_own_size(const EntryPoint& entry, const std::vector<VariableUse>& uses) {
  const auto size = find_builtin(entry, kOutput, spv::BuiltInPointSize);
  if (!size) return false;
  if (starts_with_size(*size)) return true;
  const bool one_vertex = entry.stage() == Stage::Vertex || entry.stage() == Stage::TessEvaluation;
  const auto first = std::ranges::find_if(uses, [&](const VariableUse& use) {
    return use.may_write() && touches(use, *size) &&
           (!one_vertex || use.function == entry.function_id());
  });
  return first != uses.end() && (!one_vertex || is_in_first_block(first->instruction));
}

// A geometry shader's emits, or a mesh shader's stores of a position.
std::vector<VariableUse> vertex_sites(std::vector<VariableUse> uses,
                                      const std::optional<BuiltinPlace>& mesh_position) {
  std::erase_if(uses, [&](const VariableUse& use) {
    return mesh_position ? !use.may_write() || !touches(use, *mesh_position)
                         : use.kind != Kind::Emit;
  });
  return uses;
}

// A point's builtins must all be in the stream that is rasterized.
void join_stream_of_position(const EntryPoint& entry, const BuiltinPlace& size) {
  const auto position = find_builtin(entry, kOutput, spv::BuiltInPosition);
  if (!position || size.member != Module::kNoMember) return;
  Module& module = entry.module();
  const Id variable = position->variable.id();
  auto stream = module.decoration_value(variable, spv::DecorationStream);
  if (!stream && position->member != Module::kNoMember) {
    stream = module.decoration_value(block_type(position->variable).id(), spv::DecorationStream,
                                     position->member);
  }
  if (stream) module.decorate(size.variable.id(), spv::DecorationStream, {*stream});
}

// For lines and triangles a size is of no use, and could take the outputs past the device's limit.
bool can_make_points(const EntryPoint& entry) {
  return (entry.stage() != Stage::Geometry && entry.stage() != Stage::Mesh) ||
         entry.mode(spv::ExecutionModeOutputPoints);
}

std::uint32_t write_size(const EntryPoint& entry, const VariableUses& uses) {
  Module& module = entry.module();
  const Value one = module.real(module.float_type(), 1);
  const bool is_mesh = entry.stage() == Stage::Mesh;
  if (!is_mesh && entry.stage() != Stage::Geometry) {
    const BuiltinPlace size = declare_builtin(entry, kOutput, spv::BuiltInPointSize, one.type());
    Builder b = Builder::at_start(entry.function());
    b.store(size.pointer(b), one);
    return 1;
  }
  const auto position = is_mesh ? find_builtin(entry, kOutput, spv::BuiltInPosition) : std::nullopt;
  const std::vector<VariableUse> sites = vertex_sites(uses.by(entry), position);
  if (sites.empty()) return 0;
  Type type = one.type();
  if (position) {
    const Id vertices = position->variable.type().pointee().definition().word(3);
    type = module.type(spv::OpTypeArray, {type.id(), vertices});
  }
  const BuiltinPlace size = declare_builtin(entry, kOutput, spv::BuiltInPointSize, type);
  if (!is_mesh) join_stream_of_position(entry, size);
  for (const VariableUse& site : sites) {
    if (uses.is_shared(site)) {
      Pass::decline("several entry points share the code that makes vertices");
    }
    if (is_mesh && site.depth == 0) {
      Pass::decline("the mesh shader stores all its vertices at once");
    }
    Builder b = Builder::before(site.instruction);
    const Value vertex = is_mesh ? b.access(size.variable, site.index(0)) : size.variable;
    b.store(BuiltinPlace{vertex, size.member}.pointer(b), one);
  }
  return static_cast<std::uint32_t>(sites.size());
}

void run(Pass& pass) {
  constexpr Feature kFeature = Feature::TessellationAndGeometryPointSize;
  Module& module = pass.module();
  const bool needs_uses = module.summary().has(spv::BuiltInPointSize) ||
                          module.summary().stages.has_any({Stage::Geometry, Stage::Mesh});
  const VariableUses uses = needs_uses ? VariableUses(module, {kOutput}) : VariableUses();
  bool lacks_feature = false;
  for (const EntryPoint& entry : entry_points(module, kPositionStages)) {
    if (!can_make_points(entry) || has_own_size(entry, uses.by(entry))) continue;
    const bool is_geometry = entry.stage() == Stage::Geometry;
    if (is_geometry || entry.stage() == Stage::TessEvaluation) {
      lacks_feature = !pass.has(kFeature);
      if (lacks_feature) continue;
      module.add_capability(is_geometry ? spv::CapabilityGeometryPointSize
                                        : spv::CapabilityTessellationPointSize);
    }
    pass.count(write_size(entry, uses));
  }
  if (!lacks_feature) return;
  if (pass.report.sites == 0) pass.require(kFeature);
  pass.remark("tessellation and geometry shaders need " + std::string(name_of(kFeature)));
  pass.report.unfinished = true;
}

}  // namespace

extern constexpr Patch point_size{
    .name = "point-size",
    .group = Group::Stages,
    .neutral = true,
    .summary = "Makes the point size 1 unless the shader writes it.",
    .mends =
        "Stars, particles or debug points are missing or huge, because the shader never sets "
        "their size.",
    .cost = "It adds one store for each vertex.",
    .declines =
        "It declines a tessellation or geometry shader unless "
        "shaderTessellationAndGeometryPointSize is enabled; without that feature, their points "
        "are one pixel wide anyway. It leaves a geometry or mesh shader that writes the size "
        "anywhere, or that makes lines or triangles.",
    .stages = kPositionStages,
    .triggers = {spv::BuiltInPosition},
    // It wants no feature: enabling that one would take the default size from unpatched shaders.
    .run = run,
};

}  // namespace shadermend::patches
