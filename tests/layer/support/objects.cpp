#include "layer/support/objects.hpp"

#include <cstdlib>
#include <cstring>

#include "layer/support/application.hpp"

namespace shadermend::layer_test {
namespace {

template <class Info, class Create>
VkResult create_batch(Batch& batch, const std::vector<Info>& infos, Create create) {
  // What a layer must not mistake for pipelines.
  batch.pipelines.resize(infos.size());
  std::memset(batch.pipelines.data(), 0xAB, infos.size() * sizeof(VkPipeline));
  Sealed memory;
  return create(batch.device, VkPipelineCache{}, static_cast<Word>(infos.size()),
                memory.seal(infos), nullptr, batch.pipelines.data());
}

}  // namespace

Module::Module(VkDevice device, const Code& code) : device_(device) {
  const VkShaderModuleCreateInfo info = module_info(code);
  if (const VkResult result = vkCreateShaderModule(device, &info, nullptr, &module_)) {
    throw CreationFailed(result);
  }
}

Code Module::received() const {
  return mock::shaders_in(device_, mock::handle_of(module_)).at(0).code;
}

Batch::Batch(VkDevice owner, const std::vector<VkComputePipelineCreateInfo>& infos)
    : device(owner), result(create_batch(*this, infos, vkCreateComputePipelines)) {}

Batch::Batch(VkDevice owner, const std::vector<VkGraphicsPipelineCreateInfo>& infos)
    : device(owner), result(create_batch(*this, infos, vkCreateGraphicsPipelines)) {}

Batch::~Batch() {
  for (VkPipeline pipeline : pipelines) vkDestroyPipeline(device, pipeline, nullptr);
}

std::vector<Code> Batch::codes() const {
  std::vector<Code> all;
  for (VkPipeline pipeline : pipelines) {
    const auto shaders = mock::shaders_in(device, mock::handle_of(pipeline));
    all.push_back(pipeline == VK_NULL_HANDLE ? Code{} : shaders.at(0).code);
  }
  return all;
}

Callbacks::Callbacks(int successes_before_failure) : successes_left_(successes_before_failure) {
  callbacks_.pUserData = this;
  callbacks_.pfnAllocation = [](void* self, std::size_t bytes, std::size_t alignment,
                                VkSystemAllocationScope) {
    return static_cast<Callbacks*>(self)->allocate(bytes, alignment);
  };
  callbacks_.pfnReallocation = [](void* data, void* old, std::size_t bytes, std::size_t alignment,
                                  VkSystemAllocationScope) {
    auto& self = *static_cast<Callbacks*>(data);
    void* block = self.allocate(bytes, alignment);
    if (block != nullptr && old != nullptr) {
      std::memcpy(block, old, std::min(bytes, self.blocks_.at(old)));
      self.free(old);
    }
    return block;
  };
  callbacks_.pfnFree = [](void* self, void* block) { static_cast<Callbacks*>(self)->free(block); };
}

void* Callbacks::allocate(std::size_t bytes, std::size_t alignment) {
  if (successes_left_-- == 0) {
    failed_ = true;
    return nullptr;
  }
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
  blocks_[block] = bytes;
  return block;
}

void Callbacks::free(void* block) {
  if (block != nullptr && blocks_.erase(block) == 0) mock::complain("a foreign block is freed");
  std::free(block);
}

std::ostream& operator<<(std::ostream& out, const Codes& codes) {
  for (const auto& [stage, code] : codes) {
    out << shadermend::name_of(stage_of(stage)) << ' ' << hash_of(code) << " (" << code.size()
        << " words) ";
  }
  return out;
}

std::map<VkShaderStageFlagBits, mock::Shader> shaders_of(const Program& program) {
  std::vector handles{mock::handle_of(program.pipeline())};
  for (VkShaderEXT shader : program.shader_objects()) handles.push_back(mock::handle_of(shader));
  std::map<VkShaderStageFlagBits, mock::Shader> shaders;
  if (program.result() != VK_SUCCESS) return shaders;
  for (const mock::Handle handle : handles) {
    for (const mock::Shader& shader : mock::shaders_in(program.device(), handle)) {
      shaders[shader.stage] = shader;
    }
  }
  return shaders;
}

VkPipelineBinaryKHR binary_of(VkDevice device, VkPipeline pipeline) {
  const VkPipelineBinaryCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR, .pipeline = pipeline};
  VkPipelineBinaryKHR binary{};
  VkPipelineBinaryHandlesInfoKHR handles{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR,
                                         nullptr, 1, &binary};
  DEVICE_COMMAND(device, vkCreatePipelineBinariesKHR)(device, &info, nullptr, &handles);
  return binary;
}

Codes codes(const Program& program) {
  Codes all;
  for (const auto& [stage, shader] : shaders_of(program)) all[stage] = shader.code;
  return all;
}

Codes codes(const Recipe& recipe) {
  Codes all;
  for (const Source& source : recipe.sources) all[source.stage] = source.code;
  return all;
}

Codes mended_codes(const Recipe& recipe, const PipelineState& pipeline) {
  Codes all = codes(recipe);
  for (auto& [stage, code] : all) code = mended(code, kMainPatches, pipeline);
  return all;
}

}  // namespace shadermend::layer_test
