// Devices, modules and their identifiers, and deferred operations.
#include <algorithm>
#include <utility>

#include "internal.hpp"

namespace shadermend::mock {
namespace {

bool includes(const Names& all, const Names& some) {
  return std::includes(all.begin(), all.end(), some.begin(), some.end());
}

VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical_device,
                                            const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks*, VkDevice* out) {
  enter("vkCreateDevice");
  const DeviceRequest request = read_device_request(instance_of(physical_device), *info);
  record(request);
  if (!includes(behaviour().extensions, request.extensions)) return VK_ERROR_EXTENSION_NOT_PRESENT;
  if (!includes(behaviour().features, request.features)) return VK_ERROR_FEATURE_NOT_PRESENT;
  if (behaviour().on_device) {
    if (const VkResult result = behaviour().on_device(request)) return result;
  }
  count_instance_or_device(+1);
  *out = reinterpret_cast<VkDevice>(new Device{.extensions = request.extensions});
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice device, const VkAllocationCallbacks*) {
  enter("vkDestroyDevice");
  if (const std::size_t count = live_objects(device)) {
    complain(std::to_string(count) + " objects outlive their device");
  }
  count_instance_or_device(-1);
  delete &device_of(device);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice device,
                                                  const VkShaderModuleCreateInfo* info,
                                                  const VkAllocationCallbacks* allocator,
                                                  VkShaderModule* out) {
  record({"vkCreateShaderModule", info, info->pCode, chain_of(info->pNext)});
  const Shader shader{.code = code_of(info->pCode, info->codeSize)};
  if (behaviour().on_module) {
    if (const VkResult result = behaviour().on_module(shader)) return result;
  }
  return create_object(device, {Kind::Module, {shader}}, allocator, out);
}

VKAPI_ATTR void VKAPI_CALL DestroyShaderModule(VkDevice device, VkShaderModule module,
                                               const VkAllocationCallbacks* allocator) {
  destroy_object(device, Kind::Module, handle_of(module), allocator);
  // Afterwards, when another thread may already have been given the same handle.
  enter("vkDestroyShaderModule");
}

void identify(const std::vector<Shader>& module, VkShaderModuleIdentifierEXT& out) {
  const std::uint64_t digest = digest_of(module);
  out.identifierSize = sizeof digest;
  std::memcpy(out.identifier, &digest, sizeof digest);
}

VKAPI_ATTR void VKAPI_CALL GetShaderModuleIdentifierEXT(VkDevice device, VkShaderModule module,
                                                        VkShaderModuleIdentifierEXT* out) {
  enter("vkGetShaderModuleIdentifierEXT");
  identify(shaders_in(device, handle_of(module)), *out);
}

VKAPI_ATTR void VKAPI_CALL GetShaderModuleCreateInfoIdentifierEXT(
    VkDevice, const VkShaderModuleCreateInfo* info, VkShaderModuleIdentifierEXT* out) {
  enter("vkGetShaderModuleCreateInfoIdentifierEXT");
  identify({Shader{.code = code_of(info->pCode, info->codeSize)}}, *out);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateDeferredOperationKHR(VkDevice device,
                                                          const VkAllocationCallbacks* allocator,
                                                          VkDeferredOperationKHR* out) {
  return create_object(device, {Kind::Operation}, allocator, out);
}

VKAPI_ATTR void VKAPI_CALL DestroyDeferredOperationKHR(VkDevice device,
                                                       VkDeferredOperationKHR operation,
                                                       const VkAllocationCallbacks* allocator) {
  destroy_object(device, Kind::Operation, handle_of(operation), allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL DeferredOperationJoinKHR(VkDevice device,
                                                        VkDeferredOperationKHR operation) {
  enter("vkDeferredOperationJoinKHR");
  Object* object = find_object(device, Kind::Operation, handle_of(operation));
  if (object != nullptr && object->deferred_work) {
    object->deferred_result = std::exchange(object->deferred_work, nullptr)();
  }
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL GetDeferredOperationResultKHR(VkDevice device,
                                                             VkDeferredOperationKHR operation) {
  const Object* object = find_object(device, Kind::Operation, handle_of(operation));
  if (object == nullptr) return VK_ERROR_UNKNOWN;
  return object->deferred_work ? VK_NOT_READY : object->deferred_result;
}

// The mock only counts layouts and render passes.
template <class Info, class Layout>
VKAPI_ATTR VkResult VKAPI_CALL create_layout(VkDevice device, const Info*,
                                             const VkAllocationCallbacks* allocator, Layout* out) {
  enter("a command that creates a layout");
  return create_object(device, {Kind::Other}, allocator, out);
}

template <class Layout>
VKAPI_ATTR void VKAPI_CALL destroy_layout(VkDevice device, Layout layout,
                                          const VkAllocationCallbacks* allocator) {
  destroy_object(device, Kind::Other, handle_of(layout), allocator);
  enter("a command that destroys a layout");
}

// The mock has no memory for buffers.
VKAPI_ATTR VkResult VKAPI_CALL CreateBuffer(VkDevice, const VkBufferCreateInfo*,
                                            const VkAllocationCallbacks*, VkBuffer*) {
  enter("vkCreateBuffer");
  return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL CmdBindPipeline(VkCommandBuffer, VkPipelineBindPoint,
                                           VkPipeline pipeline) {
  records().bound_pipeline = handle_of(pipeline);
}

template <class Result, class... Arguments>
VKAPI_ATTR Result VKAPI_CALL do_nothing(Arguments...) {
  return Result();
}

VKAPI_ATTR void VKAPI_CALL CmdPipelineBarrier(VkCommandBuffer, VkPipelineStageFlags,
                                              VkPipelineStageFlags, VkDependencyFlags,
                                              std::uint32_t, const VkMemoryBarrier*, std::uint32_t,
                                              const VkBufferMemoryBarrier*, std::uint32_t,
                                              const VkImageMemoryBarrier*) {
  enter("vkCmdPipelineBarrier");
}

VKAPI_ATTR void VKAPI_CALL CmdDispatch(VkCommandBuffer, std::uint32_t, std::uint32_t,
                                       std::uint32_t) {
  enter("vkCmdDispatch");
}

VKAPI_ATTR void VKAPI_CALL CmdBeginRendering(VkCommandBuffer, const VkRenderingInfo*) {
  enter("vkCmdBeginRendering");
}

VKAPI_ATTR void VKAPI_CALL CmdEndRendering(VkCommandBuffer) { enter("vkCmdEndRendering"); }

constexpr PFN_vkCmdExecuteCommands CmdExecuteCommands = do_nothing;
constexpr PFN_vkEndCommandBuffer EndCommandBuffer = do_nothing;
constexpr PFN_vkDestroyBuffer DestroyBuffer = do_nothing;
constexpr PFN_vkDestroyDescriptorPool DestroyDescriptorPool = do_nothing;
constexpr PFN_vkFreeMemory FreeMemory = do_nothing;
constexpr PFN_vkCmdDraw CmdDraw = do_nothing;
constexpr PFN_vkCmdBindShadersEXT CmdBindShadersEXT = do_nothing;
constexpr PFN_vkCmdSetRasterizationSamplesEXT CmdSetRasterizationSamplesEXT = do_nothing;
constexpr PFN_vkCmdSetDepthClipNegativeOneToOneEXT CmdSetDepthClipNegativeOneToOneEXT = do_nothing;
constexpr PFN_vkCmdBeginTransformFeedbackEXT CmdBeginTransformFeedbackEXT = do_nothing;
constexpr PFN_vkCmdExecuteGeneratedCommandsEXT CmdExecuteGeneratedCommandsEXT = do_nothing;
constexpr PFN_vkCreateDescriptorSetLayout CreateDescriptorSetLayout = create_layout;
constexpr PFN_vkDestroyDescriptorSetLayout DestroyDescriptorSetLayout = destroy_layout;
constexpr PFN_vkCreateRenderPass CreateRenderPass = create_layout;
constexpr PFN_vkDestroyRenderPass DestroyRenderPass = destroy_layout;
constexpr PFN_vkCreatePipelineLayout CreatePipelineLayout = create_layout;
constexpr PFN_vkDestroyPipelineLayout DestroyPipelineLayout = destroy_layout;

}  // namespace

Code code_of(const void* words, std::size_t bytes) {
  Code code((bytes + 3) / 4);
  if (bytes != 0) std::memcpy(code.data(), words, bytes);
  return code;
}

Commands device_commands() {
  constexpr std::string_view kIdentifiers = "VK_EXT_shader_module_identifier";
  constexpr std::string_view kDeferral = "VK_KHR_deferred_host_operations";
  return {
      MOCK_COMMAND(CreateDevice),
      MOCK_COMMAND(DestroyDevice),
      MOCK_COMMAND(CreateShaderModule),
      MOCK_COMMAND(DestroyShaderModule),
      MOCK_COMMAND(CreateDescriptorSetLayout),
      MOCK_COMMAND(DestroyDescriptorSetLayout),
      MOCK_COMMAND(CreateRenderPass),
      MOCK_COMMAND(DestroyRenderPass),
      MOCK_COMMAND(CreatePipelineLayout),
      MOCK_COMMAND(DestroyPipelineLayout),
      MOCK_COMMAND(CreateBuffer),
      MOCK_COMMAND(DestroyBuffer),
      MOCK_COMMAND(DestroyDescriptorPool),
      MOCK_COMMAND(FreeMemory),
      MOCK_COMMAND(CmdBindPipeline),
      MOCK_COMMAND(EndCommandBuffer),
      MOCK_COMMAND(CmdDraw),
      MOCK_COMMAND(CmdDispatch),
      MOCK_COMMAND(CmdPipelineBarrier),
      MOCK_COMMAND(CmdBeginRendering),
      MOCK_COMMAND(CmdEndRendering),
      MOCK_COMMAND(CmdExecuteCommands),
      MOCK_COMMAND(CmdBindShadersEXT),
      MOCK_COMMAND(CmdSetRasterizationSamplesEXT),
      MOCK_COMMAND(CmdSetDepthClipNegativeOneToOneEXT),
      MOCK_COMMAND(CmdBeginTransformFeedbackEXT),
      MOCK_COMMAND(CmdExecuteGeneratedCommandsEXT),
      MOCK_COMMAND(GetShaderModuleIdentifierEXT, kIdentifiers),
      MOCK_COMMAND(GetShaderModuleCreateInfoIdentifierEXT, kIdentifiers),
      MOCK_COMMAND(CreateDeferredOperationKHR, kDeferral),
      MOCK_COMMAND(DestroyDeferredOperationKHR, kDeferral),
      MOCK_COMMAND(DeferredOperationJoinKHR, kDeferral),
      MOCK_COMMAND(GetDeferredOperationResultKHR, kDeferral),
  };
}

}  // namespace shadermend::mock
