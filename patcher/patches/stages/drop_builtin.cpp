// For a driver that mishandles an output. The shader goes on using a private variable.
#include <algorithm>

#include "pass/pass.hpp"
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
  std::string_view extension;
};

constexpr std::array<Enabler, 10> kEnablers{{
    {spv::CapabilityClipDistance, {spv::BuiltInClipDistance}, {}},
    {spv::CapabilityCullDistance, {spv::BuiltInCullDistance}, {}},
    {spv::CapabilityTessellationPointSize, {spv::BuiltInPointSize}, {}},
    {spv::CapabilityGeometryPointSize, {spv::BuiltInPointSize}, {}},
    {spv::CapabilityShaderLayer, {spv::BuiltInLayer}, {}},
    {spv::CapabilityShaderViewportIndex, {spv::BuiltInViewportIndex}, {}},
    {spv::CapabilityMultiViewport, {spv::BuiltInViewportIndex}, {}},
    {spv::CapabilityShaderViewportIndexLayerEXT,
     {spv::BuiltInLayer, spv::BuiltInViewportIndex},
     "SPV_EXT_shader_viewport_index_layer"},
    {spv::CapabilityFragmentShadingRateKHR,
     {spv::BuiltInPrimitiveShadingRateKHR, spv::BuiltInShadingRateKHR},
     "SPV_KHR_fragment_shading_rate"},
    {spv::CapabilityStencilExportEXT,
     {spv::BuiltInFragStencilRefEXT},
     "SPV_EXT_shader_stencil_export"},
}};

bool has_input(Module& module, spv::BuiltIn builtin) {
  return !find_builtins(module, spv::StorageClassInput, builtin).empty();
}

// What the removed capabilities implied.
void restore_capabilities(Module& module) {
  const Stages stages = module.summary().stages;
  module.add_capability(spv::CapabilityShader);
  if (stages.has_any({Stage::TessControl, Stage::TessEvaluation})) {
    module.add_capability(spv::CapabilityTessellation);
  }
  if (stages.has(Stage::Geometry)) module.add_capability(spv::CapabilityGeometry);
}

void drop_capabilities(Module& module, spv::BuiltIn dropped) {
  // A fragment shader may have the right to read these only by implication.
  if (module.summary().stages.has(Stage::Fragment) &&
      !module.has_capability(spv::CapabilityGeometry) &&
      (has_input(module, spv::BuiltInPrimitiveId) || has_input(module, spv::BuiltInLayer)) &&
      (dropped == spv::BuiltInPointSize || dropped == spv::BuiltInLayer ||
       dropped == spv::BuiltInViewportIndex)) {
    return;
  }
  const auto remains = [&](spv::BuiltIn builtin) {
    return has_input(module, builtin) ||
           !find_builtins(module, spv::StorageClassOutput, builtin).empty();
  };
  for (const Enabler& enabler : kEnablers) {
    if (std::ranges::count(enabler.builtins, dropped) == 0 ||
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
    restore_capabilities(module);
  }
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
  if (places.empty()) return;
  const std::vector<Value> variables = detach_members(module, places);
  for (const Shadow& shadow : make_shadows(module, variables, Original::Hide)) {
    if (has_initializer(shadow.copy)) continue;
    const Instruction copy = shadow.copy.definition();
    const Value zero = module.null(copy.type().pointee());
    module.hoist(zero.id());
    copy.rewrite(spv::OpVariable, {copy.word(1), copy.id(), copy.word(3), zero.id()});
  }
  for (const Instruction mode : module.section(Section::Modes)) {
    if (std::ranges::count(dropped.modes, enumerant<spv::ExecutionMode>(mode.word(2))) != 0) {
      mode.remove();
    }
  }
  drop_capabilities(module, dropped.builtin);
  pass.count(static_cast<std::uint32_t>(places.size()));
}

}  // namespace

extern constexpr Patch drop_builtin{
    .name = "drop-builtin",
    .group = Group::Stages,
    .summary = "Hides a builtin output from the driver, with its capability and execution modes.",
    .mends =
        "Missing geometry, or a pipeline that fails or crashes, because the driver mishandles "
        "that output. Whatever the output did is lost.",
    .cost = "Nothing: the shader writes a private variable instead.",
    .declines =
        "It declines a shader that copies the builtin's whole block at once. A later stage that "
        "reads a dropped clip distance, cull distance or point size gets 0.",
    .options = {{.name = "name",
                 .type = OptionType::Keyword,
                 .summary = "The output. Give the patch once for each.",
                 .fallback = "ClipDistance",
                 .keywords = "ClipDistance|CullDistance|PointSize|Layer|ViewportIndex|"
                             "PrimitiveShadingRateKHR|SampleMask|FragDepth|FragStencilRefEXT",
                 .names_subject = true}},
    .triggers = {spv::BuiltInClipDistance, spv::BuiltInCullDistance, spv::BuiltInPointSize,
                 spv::BuiltInLayer, spv::BuiltInViewportIndex, spv::BuiltInPrimitiveShadingRateKHR,
                 spv::BuiltInSampleMask, spv::BuiltInFragDepth, spv::BuiltInFragStencilRefEXT},
    .run = run,
};

}  // namespace shadermend::patches
