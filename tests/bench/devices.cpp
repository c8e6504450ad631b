#include "bench/devices.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <map>

#include "gpu/submission.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend::bench {
namespace {

using Sets = std::vector<std::map<Word, VkDescriptorSetLayoutBinding>>;

std::optional<VkDescriptorType> descriptor_type(Type pointer, Type element) {
  switch (descriptor_behind(pointer)) {
    case Descriptor::UniformBuffer: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Descriptor::StorageBuffer: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case Descriptor::StorageImage: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case Descriptor::UniformTexelBuffer: return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case Descriptor::StorageTexelBuffer: return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    case Descriptor::SampledImage:
      if (element.op() == spv::OpTypeImage) return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
      return element.op() == spv::OpTypeSampler ? VK_DESCRIPTOR_TYPE_SAMPLER
                                                : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    default: return std::nullopt;
  }
}

// Nothing if they need more than a plain layout.
std::optional<Sets> sets_of(Words words) {
  constexpr Word kFewestSets = 4;
  Module module(words, scan(words));
  Sets sets;
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() != spv::OpVariable) continue;
    const auto binding = module.decoration_value(global.id(), spv::DecorationBinding);
    if (!binding) continue;
    const Word set = module.decoration_value(global.id(), spv::DecorationDescriptorSet).value_or(0);
    const Type held = global.type().pointee();
    const auto type = descriptor_type(global.type(), held);
    if (!type || set >= kFewestSets || points_to_descriptor_array(global.type())) return {};
    sets.resize(std::max<std::size_t>(sets.size(), set + 1));
    const VkDescriptorSetLayoutBinding wanted{*binding, *type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    if (sets[set].emplace(*binding, wanted).first->second.descriptorType != *type) return {};
  }
  return sets;
}

VkPipelineLayout layout_for(gpu::Submission& submission, const Sets& sets) {
  std::vector<VkDescriptorSetLayout> layouts;
  for (const auto& set : sets) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    bindings.reserve(set.size());
    for (const auto& [number, binding] : set) bindings.push_back(binding);
    layouts.push_back(submission.make<VkDescriptorSetLayout>(
        submission.vk.CreateDescriptorSetLayout, submission.vk.DestroyDescriptorSetLayout,
        VkDescriptorSetLayoutCreateInfo{
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = gpu::size_of(bindings),
            .pBindings = bindings.data()}));
  }
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  return submission.make<VkPipelineLayout>(
      submission.vk.CreatePipelineLayout, submission.vk.DestroyPipelineLayout,
      VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = gpu::size_of(layouts),
                                 .pSetLayouts = layouts.data(),
                                 .pushConstantRangeCount = 1,
                                 .pPushConstantRanges = &constants});
}

}  // namespace

PFN_vkVoidFunction device_command(const Device& device, const char* name) {
  const auto find = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetDeviceProcAddr"));
  return find(device->state().device, name);
}

Device bare_device() {
  unsetenv("SHADERMEND");
  return std::make_shared<gpu::Device>();
}

Device layered_device(const char* patches) {
  setenv("SHADERMEND", "1", 1);
  setenv("SHADERMEND_PATCHES", patches, 1);
  setenv("SHADERMEND_LOG", "off", 1);
  setenv("XDG_DATA_DIRS", BUILD_FOLDER "/share:/usr/local/share:/usr/share", 1);
  auto device = std::make_shared<gpu::Device>();
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(device_command(device, "vkCreateShaderModule")), &found) ==
          0 ||
      !std::string_view(found.dli_fname).starts_with(BUILD_FOLDER)) {
    throw gpu::Error("the layer in " BUILD_FOLDER " did not load");
  }
  return device;
}

Device device_with(Variables variables, const std::function<Device()>& make) {
  set_variables(variables);
  Device device = make();
  for (auto& [name, value] : variables) value.clear();
  set_variables(variables);
  return device;
}

bool makes_pipeline(const Device& device, Words module) try {
  bool is_plain = true;
  for_each_instruction(module, [&](Words instruction) {
    if (opcode_of(instruction[0]) != spv::OpCapability) return;
    is_plain &=
        instruction[1] == spv::CapabilityShader ||
        (instruction[1] >= spv::CapabilitySampled1D && instruction[1] <= spv::CapabilityImageQuery);
  });
  const ModuleSummary summary = scan(module);
  if (!is_plain || summary.entry_points != 1 || !summary.stages.has(Stage::Compute) ||
      !sets_of(module))
    return false;
  creating_pipelines(device, {module})();
  return true;
} catch (const gpu::Error&) {
  return false;
}

std::function<void()> creating_pipelines(const Device& device, const Modules& modules) {
  const auto layouts =
      std::make_shared<std::pair<Device, gpu::Submission>>(device, device->state());
  std::vector<std::pair<gpu::Shader, VkPipelineLayout>> pipelines;
  for (const Words words : modules) {
    Module module(words, scan(words));
    const std::string entry(entry_points(module).at(0).declarations().front().string(3));
    pipelines.emplace_back(gpu::Shader{{words.begin(), words.end()}, Stage::Compute, entry},
                           layout_for(layouts->second, sets_of(words).value_or(Sets())));
  }
  return [layouts, pipelines] {
    gpu::Submission submission(layouts->first->state());
    for (const auto& [shader, layout] : pipelines) {
      submission.bind_new_pipeline(
          VK_PIPELINE_BIND_POINT_COMPUTE, submission.vk.CreateComputePipelines,
          VkComputePipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = submission.stage(shader),
                                      .layout = layout});
    }
  };
}

std::function<void()> creating_modules(const Device& device, const Modules& modules) {
  return [device, modules] {
    const gpu::Device::State& state = device->state();
    for (const Words words : modules) {
      const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = words.size_bytes(),
                                          .pCode = words.data()};
      VkShaderModule module = VK_NULL_HANDLE;
      gpu::check(state.vk.CreateShaderModule(state.device, &info, nullptr, &module),
                 "vkCreateShaderModule");
      state.vk.DestroyShaderModule(state.device, module, nullptr);
    }
  };
}

}  // namespace shadermend::bench
