// Gives a pipeline the layout that has the layer's descriptor set, where it needs that.
#include "bindings/host_feed.hpp"
#include "pipelines/rewrite.hpp"

namespace shadermend::layer {
namespace {

bool has_unknown_structure(const void* chain) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && structure_size(link->sType) != 0) link = link->pNext;
  return link != nullptr;
}

}  // namespace

void Rewrite::find_layout(VkPipelineLayout own, std::uint64_t flags, const void* chain) {
  own_layout_ = own;
  layout_ = device.feed->layouts.find(own);
  if (layout_ && layout_->for_buffers_too &&
      (flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)) {
    layout_ = layout_->for_buffers_too;
  }
  host_layout_ = layout_ ? layout_->host : HostLayout{.refusals = device.feed->refusals};
  const auto refuse = [&](std::string_view reason) {
    host_layout_.refusals.add(HostInputs::all(), reason);
  };
  if (!layout_) refuse("the pipeline has no layout");
  if (flags & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT) refuse(kGeneratedRefusal);
  if (!layout_ || !layout_->has_independent_sets || !(flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR))
    return;
  // A link may need it created again, and the layer cannot keep what such callbacks destroy.
  if (allocator_ != nullptr)
    refuse("the library has both independent sets and allocation callbacks");
  if (has_unknown_structure(chain))
    refuse("the library has independent sets, and a structure that the layer does not know");
}

// The layouts of libraries that are linked must agree, and one cannot know what the others read.
void Rewrite::add_own_set(VkPipelineLayout& layout, BindPoint point, Changes& changes) const {
  if (host_layout_.refusals.supplied().empty()) return;
  if (changes.inputs.empty() && !(changes.shares_layout && device.feed->feeds(point))) return;
  layout = layout_->handle;
  changes.layout = layout_.get();
  changes.edited = true;
  // An identifier would not serve to create a library again for another layout.
  changes.needs_code |=
      changes.has_identifier && changes.shares_layout && layout_->has_independent_sets;
}

}  // namespace shadermend::layer
