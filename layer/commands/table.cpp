// To subscribe a feature, define its list of hooks in its own file, and give it a row here.
// One that hooks binds, draws or dispatches must also use commands/watched_buffers.hpp.
#include "commands/table.hpp"

#include "bindings/host_feed.hpp"
#include "caches/binary_needs.hpp"

namespace shadermend::layer {

extern const InstanceHooks messenger_hooks;
extern const InstanceHooks tooling_hooks;
extern const InstanceHooks hidden_extension_hooks;
extern const InstanceHooks feature_query_hooks;
extern const InstanceHooks vendor_query_hooks;
extern const InstanceHooks cache_property_hooks;

extern const DeviceHooks live_object_hooks;
extern const DeviceHooks live_pipeline_hooks;
extern const DeviceHooks live_shader_object_hooks;
extern const DeviceHooks live_command_buffer_hooks;
extern const DeviceHooks live_generated_command_hooks;
extern const DeviceHooks live_name_hooks;
extern const DeviceHooks object_name_hooks;
extern const DeviceHooks cache_vendor_hooks;
extern const DeviceHooks pipeline_record_hooks;
extern const DeviceHooks library_part_hooks;
extern const DeviceHooks render_pass_hooks;
extern const DeviceHooks pipeline_variant_hooks;
extern const DeviceHooks shader_variant_hooks;
extern const DeviceHooks variant_binding_hooks;
extern const DeviceHooks shader_module_hooks;
extern const DeviceHooks graphics_pipeline_hooks;
extern const DeviceHooks compute_pipeline_hooks;
extern const DeviceHooks ray_tracing_hooks;
extern const DeviceHooks pipeline_library_hooks;
extern const DeviceHooks shader_object_hooks;
extern const DeviceHooks module_identifier_hooks;
extern const DeviceHooks pipeline_binary_hooks;
extern const DeviceHooks binary_data_hooks;
extern const DeviceHooks shader_binary_hooks;
extern const DeviceHooks feed_layout_hooks;
extern const DeviceHooks feed_command_buffer_hooks;
extern const DeviceHooks feed_program_hooks;
extern const DeviceHooks feed_descriptor_hooks;
extern const DeviceHooks feed_descriptor_buffer_hooks;
extern const DeviceHooks feed_set_hooks;
extern const DeviceHooks feed_update_hooks;
extern const DeviceHooks feed_buffer_hooks;
extern const DeviceHooks feed_memory_hooks;
extern const DeviceHooks feed_render_pass_hooks;
extern const DeviceHooks feed_dispatch_hooks;
extern const DeviceHooks feed_mesh_hooks;
extern const DeviceHooks feed_draw_hooks;
extern const DeviceHooks feed_ray_hooks;
extern const DeviceHooks barrier_hooks;
extern const DeviceHooks diagnosis_hooks;

namespace {

bool enabled(const Instance& instance) { return instance.log.has_value(); }
bool configured(const Instance& instance) { return instance.configuration.has_value(); }
bool changes_devices(const Instance& instance) {
  return configured(instance) && instance.configuration->has_device_actions();
}

bool configured(const Device& device) { return device.physical != nullptr; }
bool reports_vendor(const Device& device) {
  return configured(device) && device.engine().device_actions().reported_vendor;
}
bool is_live(const Device& device) { return device.live != nullptr; }
bool sees_shaders(const Device& device) { return device.active(); }
bool dumps(const Device& device) { return device.active() && device.engine().records_names(); }
bool keeps_libraries(const Device& device) { return device.keeps_libraries; }
bool has_variants(const Device& device) { return device.variants != nullptr; }
bool has_identifiers(const Device& device) { return device.identifiers != nullptr; }
bool adds_barriers(const Device& device) { return device.barriers != nullptr; }
bool diagnoses(const Device& device) { return device.diagnosis != nullptr; }

bool knows_layouts(const Device& device) { return device.feed != nullptr; }
bool feeds_any(const Device& device, HostInputs inputs) {
  return device.feed && device.feed->supplied.has_any(inputs);
}
bool feeds(const Device& device) { return feeds_any(device, HostInputs::all()); }
template <BindPoint Point>
bool feeds_at(const Device& device) {
  return device.feed && device.feed->feeds(Point);
}
bool feeds_descriptor_buffers(const Device& device) {
  return feeds(device) && device.feed->heap.device_has_descriptor_buffers();
}
bool feeds_from_sets(const Device& device) { return feeds_any(device, kSetInputs); }
bool feeds_ranges(const Device& device) { return feeds_any(device, {HostInput::BufferRanges}); }
bool feeds_from_buffers(const Device& device) {
  return feeds_any(device, {HostInput::WorkgroupCount, HostInput::BufferRanges});
}
bool feeds_mesh_counts(const Device& device) { return device.feed && device.feed->counts_meshes; }
bool feeds_from_passes(const Device& device) {
  return feeds_mesh_counts(device) || feeds_any(device, {HostInput::RenderArea});
}
bool feeds_every_draw(const Device& device) {
  return feeds_any(device, kSetInputs | HostInputs{HostInput::RenderArea});
}

constexpr Subscriber<Instance> kInstanceTable[] = {
    {&messenger_hooks, enabled},
    {&tooling_hooks, enabled},
    {&hidden_extension_hooks, changes_devices},
    {&feature_query_hooks, changes_devices},
    {&vendor_query_hooks, changes_devices},
    {&cache_property_hooks, configured},
};

constexpr Subscriber<Device> kDeviceTable[] = {
    // First, so that to the other rows a substitute is like any pipeline of the application's.
    {&live_object_hooks, is_live},
    {&live_pipeline_hooks, is_live},
    {&live_shader_object_hooks, is_live},
    {&live_command_buffer_hooks, is_live},
    {&live_generated_command_hooks, is_live},
    {&live_name_hooks, is_live},

    // Early, so that the other rows forget an object only when it is really destroyed.
    {&library_part_hooks, keeps_libraries},
    {&render_pass_hooks, keeps_libraries},
    {&object_name_hooks, configured},
    {&cache_vendor_hooks, reports_vendor},
    {&pipeline_record_hooks, dumps},

    {&pipeline_variant_hooks, has_variants},
    {&shader_variant_hooks, has_variants},
    {&variant_binding_hooks, has_variants},

    {&shader_module_hooks, sees_shaders},
    {&graphics_pipeline_hooks, sees_shaders},
    {&compute_pipeline_hooks, sees_shaders},
    {&ray_tracing_hooks, sees_shaders},
    {&pipeline_library_hooks, sees_shaders},
    {&shader_object_hooks, sees_shaders},
    {&module_identifier_hooks, has_identifiers},
    {&pipeline_binary_hooks, sees_shaders},
    {&binary_data_hooks, tracks_binaries},
    {&shader_binary_hooks, sees_shaders},

    {&feed_layout_hooks, knows_layouts},
    {&feed_command_buffer_hooks, feeds},
    {&feed_program_hooks, feeds},
    {&feed_descriptor_hooks, feeds},
    {&feed_descriptor_buffer_hooks, feeds_descriptor_buffers},
    {&feed_set_hooks, feeds_from_sets},
    {&feed_update_hooks, feeds_ranges},
    {&feed_buffer_hooks, feeds_from_buffers},
    {&feed_memory_hooks, feeds_mesh_counts},
    {&feed_render_pass_hooks, feeds_from_passes},
    {&feed_dispatch_hooks, feeds_at<kComputePoint>},
    {&feed_mesh_hooks, feeds_at<kGraphicsPoint>},
    {&feed_draw_hooks, feeds_every_draw},
    {&feed_ray_hooks, feeds_at<kRayPoint>},

    {&barrier_hooks, adds_barriers},
    {&diagnosis_hooks, diagnoses},
};

}  // namespace

HookTable<Instance> instance_hook_table() { return kInstanceTable; }
HookTable<Device> device_hook_table() { return kDeviceTable; }

}  // namespace shadermend::layer
