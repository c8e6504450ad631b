#include "bindings/host_feed.hpp"

#include "support/arrays.hpp"

namespace shadermend::layer {

std::shared_ptr<HostFeed> HostFeed::create(const Device& device, const VkDeviceCreateInfo& info) {
  const Engine& engine = device.engine();
  HostInputs wanted;
  if (engine.may_apply_without("num-workgroups", "count")) wanted.add(HostInput::WorkgroupCount);
  if (engine.may_apply_without("fragcoord-flip-y", "height")) wanted.add(HostInput::RenderArea);
  if (engine.may_apply("array-length")) wanted.add(HostInput::BufferRanges);
  if (engine.may_apply_without("clamp-descriptor", "count"))
    wanted.add(HostInput::DescriptorCounts);
  return wanted.empty() ? nullptr : std::make_shared<HostFeed>(device, info, wanted);
}

HostFeed::HostFeed(const Device& owner, const VkDeviceCreateInfo& info, HostInputs wanted)
    : device(owner),
      describes_bindings(wanted.has_any(kSetInputs)),
      counts_meshes(enables_extension(info, VK_EXT_MESH_SHADER_EXTENSION_NAME)),
      has_descriptor_heaps(enables_extension(info, "VK_EXT_descriptor_heap")),
      has_generated_commands(
          enables_extension(info, VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME)),
      heap(owner, info) {
  if (const auto* mesh = find_in_chain<VkPhysicalDeviceMeshShaderFeaturesEXT>(
          info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT)) {
    has_task_shaders = mesh->taskShader != VK_FALSE;
    relays_counts = has_task_shaders && wanted.has(HostInput::WorkgroupCount);
  }
  refusals.add(HostInputs::from_bits(~wanted.bits()),
               "it was not configured when the device was created");
  refuse_unsupported(info, refusals);
  supplied = refusals.supplied();
  counts_meshes = counts_meshes && supplies(HostInput::WorkgroupCount);
}

void HostFeed::start() {
  counts_meshes = counts_meshes && device.features.has(Feature::BufferDeviceAddress);
  if (supplied.empty()) return;
  VkShaderStageFlags stages = 0;
  if (supplies(HostInput::WorkgroupCount)) stages |= VK_SHADER_STAGE_COMPUTE_BIT;
  if (counts_meshes) stages |= kMeshStageBits;
  if (supplies(HostInput::RenderArea)) stages |= VK_SHADER_STAGE_FRAGMENT_BIT;
  if (supplied.has_any(kSetInputs)) stages = VK_SHADER_STAGE_ALL;
  if (heap.start({stages, supplies(HostInput::BufferRanges), counts_meshes,
                  supplied != (supplied & kSetInputs)})) {
    return;
  }
  refusals.add(HostInputs::all(), "the driver refused the layer's descriptor set layout");
  supplied = {};
  counts_meshes = false;
}

void HostFeed::add_pipeline(VkPipeline pipeline, BindPoint point, const FedProgram& program,
                            bool is_library) {
  if (point == kGraphicsPoint && program.inputs.has(HostInput::WorkgroupCount))
    has_mesh_reader = true;
  if (!is_library && program.inputs.empty()) return;
  (is_library ? libraries : pipelines).add(pipeline, std::make_shared<FedProgram>(program));
}

void HostFeed::add_shader(VkShaderEXT shader, BindPoint point, const FedProgram& program) {
  if (point == kGraphicsPoint && program.inputs.has(HostInput::WorkgroupCount))
    has_mesh_reader = true;
  shaders.add(handle_bits(shader), std::make_shared<FedProgram>(program));
}

bool HostFeed::feeds(BindPoint point) const {
  return !supplied.empty() && (heap.use().stages & kBindPointStages[point]) != 0;
}

}  // namespace shadermend::layer
