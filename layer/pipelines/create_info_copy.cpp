#include "pipelines/create_info_copy.hpp"

#include <cstring>

#include "pipelines/ignored_state.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// From vk.xml: visit_members() for each structure that is more than its bytes, and visit_link().
#include "structure_members.inc"

class DeepCopy {
 public:
  DeepCopy(CreateInfoCopier& result, Arena& arena, CreateInfoCopier::Code code,
           const IgnoredState& ignored)
      : result_(result),
        arena_(arena),
        keeps_code_(code == CreateInfoCopier::Code::Kept),
        ignored_(ignored) {}

  template <class Info>
  bool run(Info& info) {
    contents(info);
    return result_.refusal.empty();
  }

  // The rest is for the generated code. `item` is a shallow copy.
  template <class T>
  void contents(T& item) {
    if constexpr (std::is_array_v<T>) {
      for (auto& each : item) contents(each);
    } else {
      if constexpr (requires { ignored_.prune(item); }) ignored_.prune(item);
      if constexpr (requires { choose_code(item); }) choose_code(item);
      if constexpr (requires { visit_members(*this, item); }) visit_members(*this, item);
    }
  }

  template <class T>
  void array(const T*& items, std::size_t count) {
    if (items == nullptr || count == 0 || !result_.refusal.empty()) {
      items = nullptr;
      return;
    }
    T* const copies = arena_.copy_array(items, count);
    items = copies;
    if constexpr (std::is_class_v<T>) {
      for (T& each : std::span(copies, count)) contents(each);
    }
  }

  void bytes(const void*& data, std::size_t size) {
    const auto* start = static_cast<const std::byte*>(data);
    array(start, size);
    data = start;
  }

  void string(const char*& text) {
    if (text != nullptr) array(text, std::strlen(text) + 1);
  }

  template <class Handle>
  void handle(VkObjectType type, Handle object) {
    if (object == VK_NULL_HANDLE) return;
    // The layer cannot keep any other kind alive.
    if (type != VK_OBJECT_TYPE_SHADER_MODULE && type != VK_OBJECT_TYPE_PIPELINE_LAYOUT &&
        type != VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT && type != VK_OBJECT_TYPE_RENDER_PASS &&
        type != VK_OBJECT_TYPE_PIPELINE) {
      return refuse();
    }
    result_.objects.emplace_back(type, handle_bits(object));
  }

  template <class Handle>
  void handles(VkObjectType type, const Handle*& objects, std::size_t count) {
    array(objects, count);
    for (Handle each : array_of(objects, objects != nullptr ? count : 0)) handle(type, each);
  }

  template <class Pointer>
  void chain(Pointer& first) {
    if (first == nullptr) return;
    const VkStructureType outer = link_type_;
    VkBaseInStructure head{};
    VkBaseInStructure* last = &head;
    for (auto* link = static_cast<const VkBaseInStructure*>(first); link; link = link->pNext) {
      if (ignored_.includes(*link) || is_unwanted_code(*link)) continue;
      link_type_ = link->sType;
      const std::size_t size = structure_size(link->sType);
      if (size == 0) {
        refuse();
        break;
      }
      auto* copy = static_cast<VkBaseInStructure*>(std::memcpy(arena_.allocate(size), link, size));
      copy->pNext = nullptr;
      visit_link(*this, *copy);
      last->pNext = copy;
      last = copy;
    }
    first = const_cast<VkBaseInStructure*>(head.pNext);
    link_type_ = outer;
  }

  template <class T>
  void require_pruned(T& item) {
    if constexpr (!requires { ignored_.prune(item); }) refuse();
  }

  void refuse_unless_null(const void* pointer) {
    if (pointer != nullptr) refuse();
  }

  void refuse() {
    if (!result_.refusal.empty()) return;
    result_.refusal = "its create-info has a structure that the layer cannot copy (sType " +
                      std::to_string(static_cast<std::uint32_t>(link_type_)) + ")";
  }

 private:
  void choose_code(VkPipelineShaderStageCreateInfo& stage) {
    // A module takes precedence over inline code.
    wants_inline_code_ = keeps_code_ && stage.module == VK_NULL_HANDLE;
    if (!keeps_code_) stage.module = VK_NULL_HANDLE;
  }
  void choose_code(VkShaderCreateInfoEXT& info) const {
    if (!keeps_code_) info.pCode = nullptr;
  }
  void choose_code(VkShaderModuleCreateInfo& info) {
    if (info.codeSize % sizeof(Word) != 0) refuse();
  }
  void choose_code(VkPipelineShaderStageModuleIdentifierCreateInfoEXT& /*identifier*/) {
    result_.has_identifier = true;
    refuse();
  }
  void choose_code(VkGraphicsPipelineShaderGroupsCreateInfoNV& /*groups*/) { refuse(); }

  bool is_unwanted_code(const VkBaseInStructure& link) const {
    return link.sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO && !wants_inline_code_;
  }

  CreateInfoCopier& result_;
  Arena& arena_;
  bool keeps_code_;
  bool wants_inline_code_ = false;
  const IgnoredState& ignored_;
  VkStructureType link_type_{};
};

}  // namespace

bool CreateInfoCopier::copy(VkGraphicsPipelineCreateInfo& info, const GraphicsContext& context) {
  const VkGraphicsPipelineCreateInfo original = info;
  const IgnoredState ignored(arena_, original, context);
  if (ignored.is_known()) return DeepCopy(*this, arena_, code_, ignored).run(info);
  refusal = "only its libraries could tell which of its state counts";
  return false;
}

bool CreateInfoCopier::copy(VkComputePipelineCreateInfo& info) {
  return DeepCopy(*this, arena_, code_, IgnoredState(arena_)).run(info);
}

bool CreateInfoCopier::copy(VkRayTracingPipelineCreateInfoKHR& info) {
  if (pipeline_flags(info) &
      VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR) {
    refusal = "the application expects the groups' handles that it has recorded";
    return false;
  }
  return DeepCopy(*this, arena_, code_, IgnoredState(arena_)).run(info);
}

bool CreateInfoCopier::copy(VkShaderCreateInfoEXT& info) {
  return DeepCopy(*this, arena_, code_, IgnoredState(arena_)).run(info);
}

}  // namespace shadermend::layer
