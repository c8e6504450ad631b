// For a driver that mishandles an output. The shader goes on using a private variable.
#include <algorithm>

#include "pass/pass.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/edit/block_members.hpp"
#include "spirv/edit/shadow.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

struct Droppable {
  std::string_view name;
  spv::BuiltIn builtin;
  // The next stage's input goes too: the blocks of two stages must match.
  bool per_vertex = false;
  ShortList<spv::ExecutionMode, 8> modes;
};

constexpr std::array<Droppable, 9> kDroppable{{
    {"ClipDistance", spv::BuiltInClipDistance, true, {}},
    {"CullDistance", spv::BuiltInCullDistance, true, {}},
    {"PointSize", spv::BuiltInPointSize, true, {}},
    {"Layer", spv::BuiltInLayer, false, {}},
    {"ViewportIndex", spv::BuiltInViewportIndex, false, {}},
    {"PrimitiveShadingRateKHR", spv::BuiltInPrimitiveShadingRateKHR, false, {}},
    {"SampleMask", spv::BuiltInSampleMask, false, {}},
    {"FragDepth",
     spv::BuiltInFragDepth,
     false,
     {spv::ExecutionModeDepthReplacing, spv::ExecutionModeDepthGreater, spv::ExecutionModeDepthLess,
      spv::ExecutionModeDepthUnchanged}},
    {"FragStencilRefEXT",
     spv::BuiltInFragStencilRefEXT,
     false,
     {spv::ExecutionModeStencilRefReplacingEXT, spv::ExecutionModeStencilRefUnchangedFrontAMD,
      spv::ExecutionModeStencilRefGreaterFrontAMD, spv::ExecutionModeStencilRefLessFrontAMD,
      spv::ExecutionModeStencilRefUnchangedBackAMD, spv::ExecutionModeStencilRefGreaterBackAMD,
      spv::ExecutionModeStencilRefLessBackAMD}},
}};

// A capability goes with the last of the builtins that it enables, directly or by implication.
struct Enabler {
  spv::Capability capability;
  ShortList<spv::BuiltIn, 3> builtins;
  spv::Capability implies = spv::CapabilityShader;
  std::string_view extension;
};

constexpr std::array<Enabler, 10> kEnablers{{
    {spv::CapabilityClipDistance, {spv::BuiltInClipDistance}},
    {spv::CapabilityCullDistance, {spv::BuiltInCullDistance}},
    {spv::CapabilityTessellationPointSize, {spv::BuiltInPointSize}, spv::CapabilityTessellation},
    {spv::CapabilityGeometryPointSize, {spv::BuiltInPointSize}, spv::CapabilityGeometry},
    {spv::CapabilityShaderLayer, {spv::BuiltInLayer}},
    {spv::CapabilityShaderViewportIndex, {spv::BuiltInViewportIndex}},
    {spv::CapabilityMultiViewport, {spv::BuiltInViewportIndex}, spv::CapabilityGeometry},
    {spv::CapabilityShaderViewportIndexLayerEXT,
     {spv::BuiltInLayer, spv::BuiltInViewportIndex},
     spv::CapabilityGeometry,
     "SPV_EXT_shader_viewport_index_layer"},
    {spv::CapabilityFragmentShadingRateKHR,
     {spv::BuiltInPrimitiveShadingRateKHR, spv::BuiltInShadingRateKHR},
     spv::CapabilityShader,
     "SPV_KHR_fragment_shading_rate"},
    {spv::CapabilityStencilExportEXT,
     {spv::BuiltInFragStencilRefEXT},
     spv::CapabilityShader,
     "SPV_EXT_shader_stencil_export"},
}};

// Translators declare a capability whether or not a variable needs it.
constexpr auto kTriggers = [] {
  std::array<Enumerant, kDroppable.size() + kEnablers.size()> triggers;
  std::size_t at = 0;
  for (const Droppable& droppable : kDroppable) triggers.at(at++) = droppable.builtin;
  for (const Enabler& enabler : kEnablers) triggers.at(at++) = enabler.capability;
  return triggers;
}();

bool declares(Module& module, spv::BuiltIn builtin) {
  for (const Instruction decoration : module.section(Section::Decorations)) {
    if (builtin_declared_by(decoration.words()) == static_cast<Word>(builtin)) return true;
  }
  return false;
}

// Whether the module relies on a capability that it had by implication.
bool needs(Module& module, spv::Capability implied) {
  if (implied == spv::CapabilityShader) return true;
  const Stages stages = module.summary().stages;
  const bool is_geometry = implied == spv::CapabilityGeometry;
  if (is_geometry ? stages.has(Stage::Geometry)
                  : stages.has_any({Stage::TessControl, Stage::TessEvaluation})) {
    return true;
  }
  return stages.has(Stage::Fragment) && (declares(module, spv::BuiltInPrimitiveId) ||
                                         (is_geometry && declares(module, spv::BuiltInLayer)));
}

// Returns how many it removed.
std::uint32_t drop_capabilities(Module& module, const Droppable& dropped) {
  // A block's type may name a per-vertex builtin without its capability.
  const auto remains = [&](spv::BuiltIn builtin) {
    return !dropped.per_vertex && declares(module, builtin);
  };
  std::uint32_t removed = 0;
  for (const Enabler& enabler : kEnablers) {
    if (std::ranges::count(enabler.builtins, dropped.builtin) == 0 ||
        !module.has_capability(enabler.capability) ||
        std::ranges::any_of(enabler.builtins, remains)) {
      continue;
    }
    for (const Instruction declared : module.section(Section::Capabilities)) {
      if (declared.word(1) == static_cast<Word>(enabler.capability)) declared.remove();
    }
    for (const Instruction declared : module.section(Section::Extensions)) {
      if (declared.string(1) == enabler.extension) declared.remove();
    }
    module.add_capability(spv::CapabilityShader);
    if (needs(module, enabler.implies)) module.add_capability(enabler.implies);
    ++removed;
  }
  return removed;
}

void run(Pass& pass) {
  Module& module = pass.module();
  const Droppable& dropped =
      *std::ranges::find(kDroppable, pass.options().text("name"), &Droppable::name);
  std::vector<BuiltinPlace> places =
      find_builtins(module, spv::StorageClassOutput, dropped.builtin);
  if (dropped.per_vertex) {
    const auto inputs = find_builtins(module, spv::StorageClassInput, dropped.builtin);
    places.insert(places.end(), inputs.begin(), inputs.end());
  }
  if (!places.empty()) {
    const std::vector<Value> variables = detach_members(module, places);
    for (const Shadow& shadow : make_shadows(module, variables, Original::Hide)) {
      if (!has_initializer(shadow.copy)) initialize_to_zero(shadow.copy);
    }
  }
  std::uint32_t declarations = drop_capabilities(module, dropped);
  for (const Instruction mode : module.section(Section::Modes)) {
    if (std::ranges::count(dropped.modes, enumerant<spv::ExecutionMode>(mode.word(2))) != 0) {
      mode.remove();
      ++declarations;
    }
  }
  pass.count(places.empty() ? declarations : static_cast<std::uint32_t>(places.size()));
}

}  // namespace

extern constexpr Patch drop_builtin{
    .name = "drop-builtin",
    .group = Group::Stages,
    .summary = "Hides a builtin output from the driver, with its capability and execution modes.",
    .mends =
        "Geometry is missing, or a pipeline fails or crashes, because the driver mishandles one "
        "builtin output, or merely its capability. The output's effect is lost, and a later stage "
        "that reads a dropped clip distance, cull distance or point size gets 0.",
    .cost = "It costs nothing, since the shader writes a private variable instead.",
    .declines =
        "It declines a shader that copies the whole block that holds the builtin, such as "
        "gl_PerVertex.",
    .options = {{.name = "name",
                 .type = OptionType::Keyword,
                 .summary = "The output to drop. To drop several, give the patch once for each.",
                 .fallback = "ClipDistance",
                 .keywords = "ClipDistance|CullDistance|PointSize|Layer|ViewportIndex|"
                             "PrimitiveShadingRateKHR|SampleMask|FragDepth|FragStencilRefEXT",
                 .names_subject = true}},
    .triggers = kTriggers,
    .run = run,
};

}  // namespace shadermend::patches
