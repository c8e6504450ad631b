// Gives a pipeline the layout that has the layer's descriptor set, where it needs that.
#include "bindings/host_feed.hpp"
#include "pipelines/rewrite.hpp"

namespace shadermend::layer {

void Rewrite::find_layout(VkPipelineLayout own, std::uint64_t flags) {
  own_layout_ = own;
  layout_ = device.feed->layout_for(own);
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
  if (withholds_set) refuse("the pipeline that links its library cannot have the layer's set");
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
