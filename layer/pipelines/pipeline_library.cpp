#include "pipelines/pipeline_library.hpp"

#include <list>
#include <mutex>
#include <utility>

#include "barriers/barrier_state.hpp"
#include "bindings/host_feed.hpp"
#include "commands/table.hpp"
#include "live/mending.hpp"
#include "pipelines/graphics_state.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

struct Library {
  Library(const Device& device, const PatchedShaders& shaders)
      : patched(shaders.hashed()),
        memory(device.allocator_or(nullptr), VK_SYSTEM_ALLOCATION_SCOPE_OBJECT) {}

  PatchedShaders patched;
  bool discards = false;
  // On a live device, the one that its code was mended under.
  std::shared_ptr<const Snapshot> snapshot = snapshot_of_thread();

  Arena memory;
  // At most one is set, and none if the create-info could not be copied.
  const VkGraphicsPipelineCreateInfo* graphics = nullptr;
  const VkRayTracingPipelineCreateInfoKHR* ray_tracing = nullptr;
  std::vector<RetainedObjects::Reference> objects;
  // The same library with the application's code, once it has been needed.
  std::atomic<VkPipeline> original{};

  // The same library with the layout of a link that has the layer's set in another place.
  struct Fitted {
    LayoutPointer layout;  // Null for the library's own, without that set.
    CodeVersion version;
    DrawState draw_state;
    VkPipeline handle = VK_NULL_HANDLE;
    HostInputs inputs;
  };
  std::mutex fitted_mutex;
  std::list<Fitted> fitted;
};

namespace {

bool copy_library(const Device& device, CreateInfoCopier& copier,
                  VkGraphicsPipelineCreateInfo& info) {
  const auto subpasses = device.libraries->render_passes.find(info.renderPass);
  const bool known = subpasses && info.subpass < subpasses->size();
  if (!known && info.renderPass != VK_NULL_HANDLE) return false;
  return copier.copy(info, GraphicsContext{!discards(device, info),
                                           known ? &(*subpasses)[info.subpass] : nullptr});
}

bool copy_library(const Device& device, CreateInfoCopier& copier,
                  VkRayTracingPipelineCreateInfoKHR& info) {
  return !device.libraries->shares_group_handles && copier.copy(info);
}

// Returns null if it cannot.
template <class Info>
const Info* keep_copy(const Device& device, Library& library, Info info) {
  CreateInfoCopier copier(library.memory);
  if (!device.keeps_libraries || has_binaries(info.pNext) || !copy_library(device, copier, info))
    return nullptr;
  clear_pipeline_flags(
      library.memory, info,
      VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
  library.objects.reserve(copier.objects.size());
  for (const RetainedObjects::Key& key : copier.objects)
    library.objects.push_back(device.libraries->retained.retain(key));
  return library.memory.copy(info);
}

VkResult create(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                VkPipeline* pipeline) {
  return device.next.CreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr,
                                             pipeline);
}

VkResult create(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info,
                VkPipeline* pipeline) {
  return device.next.CreateRayTracingPipelinesKHR(device.handle, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                  &info, nullptr, pipeline);
}

template <class Info>
VkPipeline create_original(Device& device, Info info) {
  Rewrite rewrite(device, nullptr, CodeVersion::Original, std::nullopt);
  rewrite.pipeline(info);
  VkPipeline pipeline = VK_NULL_HANDLE;
  return create(device, info, &pipeline) == VK_SUCCESS ? pipeline : VK_NULL_HANDLE;
}

// Null, with a warning, if it cannot be made.
VkPipeline original_of(Device& device, Library& library) {
  VkPipeline first = library.original;
  if (first != VK_NULL_HANDLE) return first;
  VkPipeline made = VK_NULL_HANDLE;
  if (library.graphics) made = create_original(device, *library.graphics);
  if (library.ray_tracing) made = create_original(device, *library.ray_tracing);
  if (made == VK_NULL_HANDLE) {
    device.log().warn("the pipeline library with shader " + library.patched.to_string() +
                      " cannot be created again, so it stays patched");
  } else if (!library.original.compare_exchange_strong(first, made)) {
    device.next.DestroyPipeline(device.handle, made, nullptr);
  }
  return library.original;
}

bool has_own_set(const Device& device, VkPipeline library) {
  return device.feed && device.feed->libraries.find(library);
}

// Gives `fitted` its handle, unless the library cannot be created with that layout.
template <class Info>
void create_fitted(Device& device, const Library& library, Info info, VkPipelineLayout layout,
                   Library::Fitted& fitted) {
  Rewrite rewrite(device, nullptr, fitted.version, LogMode::Repeat, fitted.draw_state);
  rewrite.withholds_set = !fitted.layout;
  if (fitted.layout) info.layout = layout;
  // The link counts on the library's code, and not on that of a later change.
  const UnderSnapshot as_it_was(library.snapshot.get());
  const Changes changes = rewrite.pipeline(info);
  if (changes.needs_code || changes.cannot_link) return;
  fitted.inputs = changes.inputs;
  VkPipeline pipeline = VK_NULL_HANDLE;
  if (create(device, info, &pipeline) == VK_SUCCESS) fitted.handle = pipeline;
}

// `layout` is the application's for `wanted.layout`. Null if it cannot be made.
const Library::Fitted* fitted_of(Device& device, Library& library, VkPipelineLayout layout,
                                 Library::Fitted wanted) {
  {
    const std::lock_guard lock(library.fitted_mutex);
    for (const Library::Fitted& each : library.fitted) {
      if (each.layout == wanted.layout && each.version == wanted.version &&
          each.draw_state == wanted.draw_state)
        return &each;
    }
  }
  std::list<Library::Fitted> made{std::move(wanted)};
  if (library.graphics) create_fitted(device, library, *library.graphics, layout, made.back());
  if (library.ray_tracing)
    create_fitted(device, library, *library.ray_tracing, layout, made.back());
  if (made.back().handle == VK_NULL_HANDLE) return nullptr;
  const std::lock_guard lock(library.fitted_mutex);
  library.fitted.splice(library.fitted.end(), made);
  return &library.fitted.back();
}

void destroy_pipeline(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  // What it retains is to outlive it.
  const std::shared_ptr<Library> library = device.libraries->libraries.find(pipeline);
  device.libraries->libraries.remove(pipeline);
  next(handle, pipeline, allocator);
  if (VkPipeline original = library ? library->original.exchange(VK_NULL_HANDLE) : VK_NULL_HANDLE) {
    device.next.DestroyPipeline(handle, original, nullptr);
  }
  if (!library) return;
  for (const Library::Fitted& each : std::exchange(library->fitted, {})) {
    device.next.DestroyPipeline(handle, each.handle, nullptr);
  }
}

}  // namespace

LibraryState::LibraryState(const VkDeviceCreateInfo& info)
    : shares_group_handles(
          enables_extension(info, VK_EXT_PIPELINE_LIBRARY_GROUP_HANDLES_EXTENSION_NAME)) {}

bool discards(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  if (own_subsets(info).pre_rasterization) {
    return !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
           info.pRasterizationState != nullptr && info.pRasterizationState->rasterizerDiscardEnable;
  }
  return std::ranges::any_of(linked_libraries(info), [&](VkPipeline handle) {
    const auto library = device.libraries->libraries.find(handle);
    return library && library->discards;
  });
}

void remember_library(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                      VkPipeline pipeline, const PatchedShaders& patched) {
  if (!is_library(info)) return;
  const bool rasterizes = !discards(device, info);
  const bool may_be_needed = !patched.empty() || has_own_set(device, pipeline);
  if (rasterizes && !may_be_needed) return;
  LibraryState& state = *device.libraries;
  auto library = std::make_shared<Library>(device, patched);
  library->discards = !rasterizes;
  if (may_be_needed) library->graphics = keep_copy(device, *library, info);
  state.libraries.add(pipeline, std::move(library));
}

void remember_library(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info,
                      VkPipeline pipeline, const PatchedShaders& patched) {
  if (!is_library(info) || (patched.empty() && !has_own_set(device, pipeline))) return;
  LibraryState& state = *device.libraries;
  auto library = std::make_shared<Library>(device, patched);
  library->ray_tracing = keep_copy(device, *library, info);
  state.libraries.add(pipeline, std::move(library));
}

// A link may need a library with independent sets created again.
template <class Info>
void Rewrite::require_copy(const Info& info) {
  if (!is_library(info) || host_layout_.refusals.supplied().empty() ||
      !layout_->has_independent_sets) {
    return;
  }
  if (has_binaries_ || (pipeline_flags(info) & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR)) {
    return host_layout_.refusals.add(
        HostInputs::all(),
        "the library has independent sets, and the application keeps it as a binary");
  }
  Arena memory(device.allocator_or(nullptr));
  CreateInfoCopier copier(memory);
  Info copy = info;
  // With an identifier, the application is made to send the code.
  if (copy_library(device, copier, copy) || copier.has_identifier) return;
  host_layout_.refusals.add(
      HostInputs::all(), "the library has independent sets, and the layer cannot create it again");
}

void Rewrite::plan_fitting(const VkGraphicsPipelineCreateInfo& info) {
  // One that only joins libraries needs no layout, and then takes theirs.
  const bool lacks_layout = !layout_ && !withholds_set;
  for (VkPipeline library : linked_libraries(info)) {
    const ProgramPointer fed = lacks_layout ? device.feed->libraries.find(library) : nullptr;
    if (fed && !layout_) {
      layout_ = fed->layout;
      host_layout_ = layout_->host;
    } else if (fed && fed->layout->host.own_set != host_layout_.own_set) {
      host_layout_.refusals.add(HostInputs::all(), "the pipeline has no layout");
    }
  }
  require_copy(info);
}

void Rewrite::plan_fitting(const VkRayTracingPipelineCreateInfoKHR& info) { require_copy(info); }

// With independent sets, a library's layout may have fewer sets than the link's.
VkPipeline Rewrite::fitting_library(VkPipeline library, Changes& changes) {
  const ProgramPointer fed = device.feed ? device.feed->libraries.find(library) : nullptr;
  if (!fed) return VK_NULL_HANDLE;
  changes.shares_layout = true;
  if (is_rehearsal) return VK_NULL_HANDLE;
  const bool has_set = !host_layout_.refusals.supplied().empty();
  if (has_set && host_layout_.own_set == fed->layout->host.own_set) {
    changes.inputs |= fed->inputs;
    return VK_NULL_HANDLE;
  }

  changes.needs_fitting = true;
  const auto kept = device.libraries->libraries.find(library);
  // The driver may have rejected its patches.
  const CodeVersion version = kept && kept->patched.empty() ? CodeVersion::Original : version_;
  if (const Library::Fitted* fitted =
          kept ? fitted_of(device, *kept, own_layout_,
                           {has_set ? layout_ : nullptr, version, draw_state_})
               : nullptr) {
    changes.inputs |= fitted->inputs;
    return fitted->handle;
  }
  changes.cannot_link = true;
  device.log().warn(
      "a pipeline library cannot be created again with the layout of the pipeline that links it");
  return VK_NULL_HANDLE;
}

const VkPipeline* Rewrite::libraries(const VkPipelineLibraryCreateInfoKHR& linked,
                                     Changes& changes) {
  VkPipeline* copies = nullptr;
  for (std::uint32_t i = 0; i < linked.libraryCount; ++i) {
    const auto library = device.libraries->libraries.find(linked.pLibraries[i]);
    const bool is_patched = library && !library->patched.empty();
    VkPipeline other = fitting_library(linked.pLibraries[i], changes);
    if (is_patched && version_ == CodeVersion::Original) {
      if (other == VK_NULL_HANDLE) other = original_of(device, *library);
    } else if (is_patched) {
      changes.patched.add(library->patched);
      if (const auto variants =
              device.variants ? device.variants->pipelines.find(linked.pLibraries[i]) : nullptr) {
        changes.on_draws.add(variants->dependence);
        if (other == VK_NULL_HANDLE) other = variants->handles[draw_state_];
      }
    }
    // One from binaries can need barriers without counting as patched.
    if (!is_patched && device.barriers) {
      if (const auto actions = device.barriers->pipelines.find(linked.pLibraries[i]))
        changes.patched.actions |= *actions;
    }
    if (other == VK_NULL_HANDLE || other == linked.pLibraries[i]) continue;
    if (copies == nullptr) copies = arena.copy_array(linked.pLibraries, linked.libraryCount);
    copies[i] = other;
  }
  return copies;
}

extern const DeviceHooks pipeline_library_hooks{
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline),
};

}  // namespace shadermend::layer
