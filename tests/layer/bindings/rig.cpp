#include "layer/bindings/rig.hpp"

#include "support/shaders.hpp"
#include "support/stack.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// What lies beneath the layer stays loaded, so that its leaks can be told from the layer's.
extern "C" [[gnu::visibility("default")]] int dlclose(void* /*library*/) noexcept { return 0; }
// It is not instrumented, so its own locks would go unseen.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "called_from_lib:libvulkan_lvp.so\ncalled_from_lib:libLLVM\n"
         "called_from_lib:libVkLayer_khronos_validation.so\n";
}
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp\nleak:libLLVM\nleak:libVkLayer_khronos_validation\n";
}
#endif

namespace shadermend::layer_test {
namespace {

void check(VkResult result) {
  if (result != VK_SUCCESS) test::fail("a Vulkan call returned " + std::to_string(result));
}

test::Environment with_defaults(test::Environment settings) {
  settings.emplace("SHADERMEND_PATCHES", "num-workgroups");
  settings.emplace("SHADERMEND_DEFECTS", "no-num-workgroups");
  settings.emplace("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
  // Without this, current validation leaves shaders' accesses out.
  settings.emplace("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1");
  return settings;
}

std::uint32_t coherent_type(VkPhysicalDevice physical, const VkMemoryRequirements& needs) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) != 0 &&
        (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0) {
      return type;
    }
  }
  test::fail("the device has no coherent memory for a buffer");
}

}  // namespace

Rig::Rig(const RigOptions& options)
    : layer(with_defaults(options.settings)),
      messages(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) {
  test::need_driver();
  const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT validation{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                           &synchronization};
  instance.emplace(
      InstanceOptions{.extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}, .next = &validation});
  messenger.emplace(*instance, messages);
  for (const char* name : options.device.extensions) {
    if (!instance->has_device_extension(name)) test::skip(std::string("the device lacks ") + name);
  }
  vkGetPhysicalDeviceProperties(instance->physical_device(), &properties);
  device.emplace(*instance, options.device);

  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  check(vkCreateCommandPool(*device, &pool_info, nullptr, &pool));
  descriptor_pool_ = descriptor_pool();
  set_layout = own(create_set_layout());
  plain_layout = layout({set_layout});
  counting = pipeline(kReadsCount, plain_layout);
  results = buffer();
}

Rig::~Rig() {
  vkDestroyCommandPool(*device, pool, nullptr);
  for (; !clean_ups_.empty(); clean_ups_.pop_back()) clean_ups_.back()();
  device.reset();
  for (const std::string& text : messages.texts) ADD_FAILURE() << "Validation says: " << text;
}

Rig::Buffer Rig::buffer(VkBufferUsageFlags usage, const void* next) {
  Buffer made{};
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, next, 0,
                                kResults * sizeof(Result),
                                usage | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  check(vkCreateBuffer(*device, &info, nullptr, &made.handle));
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(*device, made.handle, &needs);
  const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo request{
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : nullptr, needs.size,
      coherent_type(instance->physical_device(), needs)};
  VkDeviceMemory memory{};
  check(vkAllocateMemory(*device, &request, nullptr, &memory));
  clean_ups_.emplace_back([this, made, memory] {
    vkDestroyBuffer(*device, made.handle, nullptr);
    vkFreeMemory(*device, memory, nullptr);
  });
  check(vkBindBufferMemory(*device, made.handle, memory, 0));
  check(vkMapMemory(*device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&made.data)));
  std::fill_n(made.data, kResults, Result{});

  made.set = allocate(descriptor_pool_, set_layout);
  const VkDescriptorBufferInfo whole{made.handle, 0, VK_WHOLE_SIZE};
  VkWriteDescriptorSet write = storage_write(whole);
  write.dstSet = made.set;
  vkUpdateDescriptorSets(*device, 1, &write, 0, nullptr);
  return made;
}

VkDescriptorSetLayout Rig::create_set_layout(VkDescriptorSetLayoutCreateFlags flags,
                                             VkDescriptorType type, std::uint32_t count) {
  const VkDescriptorSetLayoutBinding binding{0, type, count, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             nullptr, flags, 1, &binding};
  VkDescriptorSetLayout made{};
  check(vkCreateDescriptorSetLayout(*device, &info, nullptr, &made));
  return made;
}

VkDescriptorSetLayout Rig::set_layout_of(
    const std::vector<VkDescriptorSetLayoutBinding>& bindings,
    VkDescriptorSetLayoutCreateFlags flags,
    const std::vector<VkDescriptorBindingFlags>& binding_flags) {
  const VkDescriptorSetLayoutBindingFlagsCreateInfo more{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr,
      static_cast<std::uint32_t>(binding_flags.size()), binding_flags.data()};
  const VkDescriptorSetLayoutCreateInfo info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &more, flags,
      static_cast<std::uint32_t>(bindings.size()), bindings.data()};
  VkDescriptorSetLayout made{};
  check(vkCreateDescriptorSetLayout(*device, &info, nullptr, &made));
  return own(made);
}

VkDescriptorPool Rig::descriptor_pool(VkDescriptorPoolCreateFlags flags,
                                      std::uint32_t descriptors) {
  const std::array<VkDescriptorPoolSize, 3> sizes{{{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptors},
                                                   {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 8},
                                                   {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 8}}};
  const VkDescriptorPoolCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        nullptr,
                                        flags,
                                        16,
                                        sizes.size(),
                                        sizes.data()};
  VkDescriptorPool made{};
  check(vkCreateDescriptorPool(*device, &info, nullptr, &made));
  at_end([this, made] { vkDestroyDescriptorPool(*device, made, nullptr); });
  return made;
}

VkDescriptorSet Rig::allocate(VkDescriptorPool from, VkDescriptorSetLayout with,
                              std::uint32_t variable_count) const {
  const VkDescriptorSetVariableDescriptorCountAllocateInfo count{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1,
      &variable_count};
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         variable_count != 0 ? &count : nullptr, from, 1, &with};
  VkDescriptorSet made{};
  check(vkAllocateDescriptorSets(*device, &info, &made));
  return made;
}

VkDescriptorSetLayout Rig::own(VkDescriptorSetLayout made) {
  clean_ups_.emplace_back([this, made] { vkDestroyDescriptorSetLayout(*device, made, nullptr); });
  return made;
}

VkPipelineLayout Rig::create_layout(const std::vector<VkDescriptorSetLayout>& sets) {
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = static_cast<std::uint32_t>(sets.size()),
                                        .pSetLayouts = sets.data(),
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &kPushRange};
  VkPipelineLayout made{};
  check(vkCreatePipelineLayout(*device, &info, nullptr, &made));
  return made;
}

VkPipelineLayout Rig::layout(const std::vector<VkDescriptorSetLayout>& sets) {
  VkPipelineLayout made = create_layout(sets);
  clean_ups_.emplace_back([this, made] { vkDestroyPipelineLayout(*device, made, nullptr); });
  return made;
}

std::vector<std::uint32_t> Rig::code(const std::string& body, const std::string& declarations) {
  const bool has_other = body.find("other") != body.npos;
  return test::glsl(
             Stage::Compute,
             declarations +
                 ("layout(local_size_x = 1) in;\n"
                  "layout(push_constant) uniform P { uint index, unused[30], last; };\n"
                  "layout(set = 0, binding = 0) buffer A { uvec4 results[]; };\n") +
                 (has_other ? "layout(set = 1, binding = 0) buffer B { uvec4 other[]; };\n" : "") +
                 "void main() { " + body + " }")
      .words;
}

VkPipeline Rig::pipeline(const std::string& body, VkPipelineLayout with,
                         VkPipelineCreateFlags flags) {
  return pipeline(code(body), with, flags);
}

VkPipeline Rig::pipeline(const std::vector<std::uint32_t>& words, VkPipelineLayout with,
                         VkPipelineCreateFlags flags) {
  const VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        words.size() * sizeof words[0], words.data()};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = with};
  check(vkCreateShaderModule(*device, &module, nullptr, &info.stage.module));
  VkPipeline made{};
  check(vkCreateComputePipelines(*device, VK_NULL_HANDLE, 1, &info, nullptr, &made));
  vkDestroyShaderModule(*device, info.stage.module, nullptr);
  clean_ups_.emplace_back([this, made] { vkDestroyPipeline(*device, made, nullptr); });
  return made;
}

VkCommandBuffer Rig::commands(VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool, level, 1};
  VkCommandBuffer made{};
  check(vkAllocateCommandBuffers(*device, &info, &made));
  return made;
}

void Rig::begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage) {
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                      &nothing};
  check(vkBeginCommandBuffer(commands, &info));
}

void Rig::bind(VkCommandBuffer commands, VkPipelineLayout with, std::uint32_t set,
               const Buffer& buffer) {
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, with, set, 1, &buffer.set, 0,
                          nullptr);
}

void Rig::aim(VkCommandBuffer commands, VkPipelineLayout with, std::uint32_t index) const {
  barrier(commands, results, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
  std::array<std::uint32_t, kPushRange.size / 4> constants{index};
  constants.back() = kLastPushed;
  vkCmdPushConstants(commands, with, kPushRange.stageFlags, 0, kPushRange.size, constants.data());
}

void Rig::barrier(VkCommandBuffer commands, const Buffer& buffer, VkPipelineStageFlags from,
                  VkAccessFlags done, VkPipelineStageFlags to, VkAccessFlags next) {
  const VkBufferMemoryBarrier only{.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                   .srcAccessMask = done,
                                   .dstAccessMask = next,
                                   .buffer = buffer.handle,
                                   .size = VK_WHOLE_SIZE};
  vkCmdPipelineBarrier(commands, from, to, 0, 0, nullptr, 1, &only, 0, nullptr);
}

void Rig::submit(const std::vector<VkCommandBuffer>& buffers) const {
  VkQueue queue{};
  vkGetDeviceQueue(*device, 0, 0, &queue);
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = static_cast<std::uint32_t>(buffers.size()),
                          .pCommandBuffers = buffers.data()};
  check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
}

void Rig::run(const std::function<void(VkCommandBuffer)>& record) {
  VkCommandBuffer once = commands();
  begin(once);
  record(once);
  check(vkEndCommandBuffer(once));
  submit({once});
  vkFreeCommandBuffers(*device, pool, 1, &once);
}

void Rig::start_counting(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, counting);
  bind(commands, plain_layout, 0, results);
}

}  // namespace shadermend::layer_test
