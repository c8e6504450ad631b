// Multisampling smooths only the edges of triangles, unless the shader runs for each sample.
#include <algorithm>

#include "pass/pass.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

bool is_interpolated(Module& module, Id target, Word member) {
  for (const spv::Decoration kind :
       {spv::DecorationBuiltIn, spv::DecorationFlat, spv::DecorationPerVertexKHR,
        spv::DecorationExplicitInterpAMD, spv::DecorationPerPrimitiveEXT}) {
    if (module.decoration(target, kind, member)) return false;
  }
  return true;
}

// Returns whether it is interpolated at the sample now.
bool move_to_sample(Pass& pass, Id target, Word member) {
  Module& module = pass.module();
  if (!is_interpolated(module, target, member)) return false;
  module.undecorate(target, spv::DecorationCentroid, member);
  if (module.decorate(target, spv::DecorationSample, {}, member)) pass.count();
  return true;
}

bool move_to_sample(Pass& pass, Value input) {
  Module& module = pass.module();
  const Type block = block_type(input);
  if (!module.decoration(block.id(), spv::DecorationBlock)) {
    return move_to_sample(pass, input.id(), Module::kNoMember);
  }
  if (!is_interpolated(module, input.id(), Module::kNoMember)) return false;
  if (module.decoration(input.id(), spv::DecorationSample)) return true;
  constexpr Word kMostMembers = 128;
  const Word members = block.length().value_or(0);
  if (members > kMostMembers) Pass::decline("an input block has more than 128 members");
  module.undecorate(input.id(), spv::DecorationCentroid);
  bool any = false;
  for (Word member = 0; member < members; ++member) any |= move_to_sample(pass, block.id(), member);
  return any;
}

// Vulkan forbids Sample on a vertex shader's inputs.
IdMap vertex_inputs(Module& module) {
  if (!module.summary().stages.has(Stage::Vertex)) return {};
  IdMap listed(module.id_space());
  for (const EntryPoint& entry : entry_points(module, {Stage::Vertex})) {
    for (const Id id : entry.interface()) listed[id] = 1;
  }
  return listed;
}

// Compilers also list inputs that are never read, and those do not turn sample shading on.
bool reads_any(const EntryPoint& entry, const std::vector<Id>& inputs,
               std::optional<Usage>& usage) {
  if (inputs.empty()) return false;
  if (!usage) usage.emplace(entry.module());
  const std::vector<Id> used = usage->variables(entry.function_id());
  return std::ranges::any_of(inputs, [&](Id id) { return std::ranges::binary_search(used, id); });
}

// Where FragCoord is all that varies, a use of SampleId turns sample shading on. SwiftShader drops
// a bare load before it looks, so FragCoord is made to depend on it.
std::uint32_t use_sample_id(Module& module, const std::vector<Id>& entry_functions) {
  if (entry_functions.empty()) return 0;
  const auto tie = [&](Builder& b, const EntryPoint& entry, Value real) {
    if (std::ranges::count(entry_functions, entry.function_id()) == 0) return real;
    const Value sample = read_builtin(b, entry, spv::BuiltInSampleId, module.int_type());
    return b.select(b.equal(sample, -1), 0.0, real);
  };
  return change_input(module, {Stage::Fragment}, spv::BuiltInFragCoord, tie);
}

void run(Pass& pass) {
  Module& module = pass.module();
  const IdMap of_vertex = vertex_inputs(module);
  std::optional<Usage> usage;
  std::vector<Id> only_fragcoord;
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    std::vector<Id> per_sample;
    std::vector<Id> shared;
    for (const Id id : entry.interface()) {
      const Instruction input = module.definition(id);
      if (input.op() != spv::OpVariable || input.word(3) != spv::StorageClassInput) continue;
      if (of_vertex.get(id) == 0) {
        if (move_to_sample(pass, input.value())) per_sample.push_back(id);
      } else if (is_interpolated(module, id, Module::kNoMember)) {
        shared.push_back(id);
      }
    }
    if (reads_any(entry, shared, usage)) Pass::decline("a vertex shader shares one of the inputs");

    if (find_builtin(entry, spv::StorageClassInput, spv::BuiltInFragCoord) &&
        !find_builtin(entry, spv::StorageClassInput, spv::BuiltInSampleId) &&
        !reads_any(entry, per_sample, usage)) {
      only_fragcoord.push_back(entry.function_id());
    }
  }
  pass.count(use_sample_id(module, only_fragcoord));
  if (pass.report.sites == 0) return;
  pass.require(Feature::SampleRateShading);
  module.add_capability(spv::CapabilitySampleRateShading);
}

}  // namespace

extern constexpr Patch force_sample_shading{
    .name = "force-sample-shading",
    .group = Group::Stages,
    .summary = "Runs fragment shaders for each sample, with their inputs interpolated there.",
    .mends =
        "Foliage, fences and highlights shimmer, because multisampling smooths only the edges of "
        "triangles.",
    .cost = "The whole shader runs once for each sample instead of once for each pixel.",
    .declines =
        "It declines without sampleRateShading, and if a vertex shader in the same module reads "
        "the same input variable. It leaves flat, per-vertex and per-primitive inputs, which are "
        "not interpolated.",
    .stages = {Stage::Fragment},
    .triggers = {spv::StorageClassInput},
    .wants = {Feature::SampleRateShading},
    .run = run,
};

}  // namespace shadermend::patches
