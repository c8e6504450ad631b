// Without NonUniform a driver may take one invocation's descriptor for the whole subgroup. Vulkan
// wants the decoration on the operand that an access consumes, and drivers also look at the steps
// before it, so every value from the index on gets it.
#include "pass/pass.hpp"
#include "spirv/analysis/calls.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {
namespace {

struct Permission {
  Descriptor descriptor;
  Feature feature;
  spv::Capability capability;
};

constexpr std::array<Permission, 7> kPermissions{{
    {Descriptor::UniformBuffer, Feature::NonUniformUniformBuffers,
     spv::CapabilityUniformBufferArrayNonUniformIndexing},
    {Descriptor::SampledImage, Feature::NonUniformSampledImages,
     spv::CapabilitySampledImageArrayNonUniformIndexing},
    {Descriptor::StorageBuffer, Feature::NonUniformStorageBuffers,
     spv::CapabilityStorageBufferArrayNonUniformIndexing},
    {Descriptor::StorageImage, Feature::NonUniformStorageImages,
     spv::CapabilityStorageImageArrayNonUniformIndexing},
    {Descriptor::InputAttachment, Feature::NonUniformInputAttachments,
     spv::CapabilityInputAttachmentArrayNonUniformIndexing},
    {Descriptor::UniformTexelBuffer, Feature::NonUniformUniformTexelBuffers,
     spv::CapabilityUniformTexelBufferArrayNonUniformIndexing},
    {Descriptor::StorageTexelBuffer, Feature::NonUniformStorageTexelBuffers,
     spv::CapabilityStorageTexelBufferArrayNonUniformIndexing},
}};

constexpr Features all_features() {
  Features features;
  for (const Permission& permission : kPermissions) features.add(permission.feature);
  return features;
}

// Links each pointer, image or sampler to those that are made from it, through calls too.
IdGraph derivations(Module& module) {
  IdGraph graph(module.id_space());
  const OpcodeFilter deriving{spv::OpFunctionCall,
                              spv::OpImageTexelPointer,
                              spv::OpLoad,
                              spv::OpAccessChain,
                              spv::OpInBoundsAccessChain,
                              spv::OpPtrAccessChain,
                              spv::OpCopyObject,
                              spv::OpSampledImage,
                              spv::OpImage,
                              spv::OpSelect,
                              spv::OpPhi};
  module.for_each(Section::Functions, deriving, [&](Instruction made) {
    switch (made.op()) {
      case spv::OpLoad:
        if (descriptor_of(made.type()) == Descriptor::None) break;
        [[fallthrough]];
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpImageTexelPointer:
      case spv::OpCopyObject:
      case spv::OpImage: graph.link(made.word(3), made.id()); break;
      case spv::OpSampledImage:
      case spv::OpSelect:
      case spv::OpPhi:
        for (const Id operand : made.args()) graph.link(operand, made.id());
        break;
      case spv::OpFunctionCall:
        for_each_argument(
            made, [&](Value argument, Id parameter) { graph.link(argument.id(), parameter); });
        break;
      default: break;
    }
  });
  return graph;
}

// Declares the capability if the device allows it. Else names the feature in `missing`.
bool permit(Pass& pass, Descriptor descriptor, std::optional<Feature>& missing) {
  for (const Permission& permission : kPermissions) {
    if (permission.descriptor != descriptor) continue;
    if (pass.module().has_capability(permission.capability)) return true;
    if (!pass.has(permission.feature)) {
      missing = permission.feature;
      return false;
    }
    pass.module().add_capability(permission.capability);
    pass.count();
  }
  // Acceleration structures have no feature of their own.
  return true;
}

bool has_descriptor_array(Module& module) {
  bool found = false;
  module.for_each(Section::Globals, {spv::OpTypePointer}, [&](Instruction pointer) {
    found = found || points_to_descriptor_array(Type(module, pointer.id()));
  });
  return found;
}

void run(Pass& pass) {
  Module& module = pass.module();
  if (!has_descriptor_array(module)) return;
  std::vector<Id> chains;
  std::optional<Feature> missing;
  for (const Instruction chain : module.find({spv::OpAccessChain, spv::OpInBoundsAccessChain})) {
    if (chain.arg_count() < 2 || is_constant_expression(chain.arg(1))) continue;
    const Type base = chain.arg(0).type();
    if (points_to_descriptor_array(base) && permit(pass, descriptor_behind(base), missing)) {
      chains.push_back(chain.id());
    }
  }
  if (missing) {
    if (chains.empty()) pass.require(*missing);
    pass.remark("left some descriptors alone: they need " + std::string(name_of(*missing)));
    pass.report.unfinished = true;
  }
  if (chains.empty()) return;

  for (const Id id : derivations(module).reached_from(chains)) {
    pass.count(module.decorate(id, spv::DecorationNonUniform));
  }
  if (pass.report.sites == 0) return;
  for (const Id chain : chains) {
    module.decorate(module.definition(chain).word(4), spv::DecorationNonUniform);
  }
  module.add_capability(spv::CapabilityShaderNonUniform);
  module.add_extension("SPV_EXT_descriptor_indexing", kVersion1_5);
}

}  // namespace

extern constexpr Patch nonuniform{
    .name = "nonuniform",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Marks every dynamically indexed descriptor NonUniform.",
    .mends =
        "Blocks of the wrong texture or material appear where two objects meet, mostly on AMD, "
        "because the shader left out nonuniformEXT or NonUniformResourceIndex.",
    .cost =
        "Where the driver cannot prove that an index is uniform, it loops over the different "
        "descriptors that the subgroup uses.",
    .declines =
        "Each type of descriptor needs its own device feature, such as "
        "shaderSampledImageArrayNonUniformIndexing. The patch leaves the types whose feature is "
        "missing, and declines if the shader has no others.",
    .triggers = {spv::OpTypeArray, spv::OpTypeRuntimeArray},
    .wants = all_features(),
    .run = run,
};

}  // namespace shadermend::patches
