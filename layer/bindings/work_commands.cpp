// Gives each dispatch, draw and trace whose shaders read something a block that holds it.
#include <tuple>

#include "bindings/recording.hpp"
#include "commands/draws.hpp"
#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

// If the block cannot be written, the command is left out: it would read no buffer.
template <class Command>
void with_inputs(const Device& device, VkCommandBuffer commands, BindPoint point,
                 const Workgroups& workgroups, Command command) {
  bool is_fed = false;
  with_recording(device, commands, [&](Recording& recording) {
    is_fed = true;
    const bool has_bound = recording.bind_inputs(point, workgroups);
    command();
    if (has_bound) recording.restore(point);
  });
  if (!is_fed) command();
}

// Each of these takes a command's arguments, and gives its workgroups.
constexpr auto kNoWorkgroups = [](auto...) { return Workgroups{}; };
constexpr auto kDirectCount = [](Word x, Word y, Word z) { return Workgroups{{x, y, z}}; };
constexpr auto kBasedCount = [](Word, Word, Word, Word x, Word y, Word z) {
  return Workgroups{{x, y, z}};
};
// The stride of a draw is its last argument.
constexpr auto kIndirectCount = [](VkBuffer buffer, VkDeviceSize offset, auto... rest) {
  return Workgroups{{}, buffer, offset, std::get<sizeof...(rest)>(std::tuple(Word{0}, rest...))};
};

template <BindPoint Point, const auto& WorkgroupsOf, class Command>
struct Work;

template <BindPoint Point, const auto& WorkgroupsOf, class... Arguments>
struct Work<Point, WorkgroupsOf, void(VKAPI_PTR*)(VkCommandBuffer, Arguments...)> {
  using Command = void(VKAPI_PTR*)(VkCommandBuffer, Arguments...);

  static void hook(const Device& device, Command next, VkCommandBuffer commands,
                   Arguments... arguments) {
    if (!is_watched(commands, Point)) return next(commands, arguments...);
    with_inputs(device, commands, Point, WorkgroupsOf(arguments...),
                [&] { next(commands, arguments...); });
  }
};

// Generated commands bind no descriptors, and a pipeline that they can bind reads nothing.
void execute_generated(const Device& device, PFN_vkCmdExecuteGeneratedCommandsEXT next,
                       VkCommandBuffer commands, VkBool32 preprocessed,
                       const VkGeneratedCommandsInfoEXT* info) {
  with_inputs(device, commands, bind_point_of(info->shaderStages), {},
              [&] { next(commands, preprocessed, info); });
}

void preprocess_generated(const Device& device, PFN_vkCmdPreprocessGeneratedCommandsEXT next,
                          VkCommandBuffer commands, const VkGeneratedCommandsInfoEXT* info,
                          VkCommandBuffer state) {
  with_inputs(device, state, bind_point_of(info->shaderStages), {},
              [&] { next(commands, info, state); });
}

}  // namespace

#define WORK(command, point, workgroups) \
  SHADERMEND_HOOK(command, (&Work<point, workgroups, PFN_##command>::hook))
#define DRAW(command) WORK(command, kGraphicsPoint, kNoWorkgroups)

extern const DeviceHooks feed_dispatch_hooks{
    WORK(vkCmdDispatch, kComputePoint, kDirectCount),
    WORK(vkCmdDispatchBase, kComputePoint, kBasedCount),
    WORK(vkCmdDispatchBaseKHR, kComputePoint, kBasedCount),
    WORK(vkCmdDispatchIndirect, kComputePoint, kIndirectCount),
};

extern const DeviceHooks feed_mesh_hooks{
    WORK(vkCmdDrawMeshTasksEXT, kGraphicsPoint, kDirectCount),
    WORK(vkCmdDrawMeshTasksIndirectEXT, kGraphicsPoint, kIndirectCount),
    WORK(vkCmdDrawMeshTasksIndirectCountEXT, kGraphicsPoint, kIndirectCount),
};

extern const DeviceHooks feed_draw_hooks{
    SHADERMEND_OTHER_DRAW_COMMANDS(DRAW),
    SHADERMEND_HOOK(vkCmdExecuteGeneratedCommandsEXT, execute_generated),
    SHADERMEND_HOOK(vkCmdPreprocessGeneratedCommandsEXT, preprocess_generated),
};

extern const DeviceHooks feed_ray_hooks{
    WORK(vkCmdTraceRaysKHR, kRayPoint, kNoWorkgroups),
    WORK(vkCmdTraceRaysIndirectKHR, kRayPoint, kNoWorkgroups),
    WORK(vkCmdTraceRaysIndirect2KHR, kRayPoint, kNoWorkgroups),
    WORK(vkCmdTraceRaysNV, kRayPoint, kNoWorkgroups),
};

#undef DRAW
#undef WORK

}  // namespace shadermend::layer
