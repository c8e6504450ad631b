#include "commands/shortcuts.hpp"

#include "commands/draws.hpp"
#include "commands/watched_buffers.hpp"
#include "device/device.hpp"
#include "live/bind_shortcut.hpp"

namespace shadermend::layer {
namespace {

#define INDEX(command) k_##command
enum ShortcutIndex : std::uint8_t {
  INDEX(vkCmdDispatch),
  INDEX(vkCmdDispatchIndirect),
  INDEX(vkCmdDispatchBase),
  INDEX(vkCmdDispatchBaseKHR),
  SHADERMEND_DRAW_COMMANDS(INDEX)
};

// Each changes only while no device has its shortcut.
constinit std::array<PFN_vkVoidFunction, Shortcuts::kCommands> functions_beneath{};
constinit std::array<std::size_t, Shortcuts::kCommands> shortcut_users{};
constinit std::mutex shortcut_mutex;

template <ShortcutIndex Index, BindPoint Point, class Command>
struct WorkShortcut;

template <ShortcutIndex Index, BindPoint Point, class... Arguments>
struct WorkShortcut<Index, Point, void(VKAPI_PTR*)(VkCommandBuffer, Arguments...)> {
  using Command = void(VKAPI_PTR*)(VkCommandBuffer, Arguments...);

  static VKAPI_ATTR void VKAPI_CALL call(VkCommandBuffer commands, Arguments... arguments) {
    if (is_watched(commands, Point)) [[unlikely]]
      return through_hooks(commands, arguments...);
    reinterpret_cast<Command>(functions_beneath[Index])(commands, arguments...);
  }

  // Out of line, so that the usual path is a test and a jump.
  [[gnu::noinline]] static void through_hooks(VkCommandBuffer commands, Arguments... arguments) {
    const PFN_vkVoidFunction hook = Device::of(commands).shortcuts->first_hook(Index);
    reinterpret_cast<Command>(hook)(commands, arguments...);
  }

  static PFN_vkVoidFunction address() { return reinterpret_cast<PFN_vkVoidFunction>(call); }
};

struct ShortcutRow {
  const char* command;
  ShortcutIndex index;
  PFN_vkVoidFunction (*address)();
};

#define ROW(command, point) \
  { #command, INDEX(command), WorkShortcut < INDEX(command), point, PFN_##command> ::address }
#define DRAW(command) ROW(command, kGraphicsPoint)

constexpr ShortcutRow kShortcutRows[] = {
    ROW(vkCmdDispatch, kComputePoint),     ROW(vkCmdDispatchIndirect, kComputePoint),
    ROW(vkCmdDispatchBase, kComputePoint), ROW(vkCmdDispatchBaseKHR, kComputePoint),
    SHADERMEND_DRAW_COMMANDS(DRAW),
};
static_assert(std::size(kShortcutRows) == Shortcuts::kCommands);

#undef DRAW
#undef ROW
#undef INDEX

}  // namespace

void Shortcuts::open(const Device& device) noexcept {
  if (device.live) bind_ = reinterpret_cast<PFN_vkVoidFunction>(bind_by_shortcut);
  for (const auto& [command, index, address] : kShortcutRows) {
    const PFN_vkVoidFunction hook = device.hooks.first(command);
    const PFN_vkVoidFunction beneath =
        hook != nullptr ? device.next.GetDeviceProcAddr(device.handle, command) : nullptr;
    if (beneath == nullptr) continue;
    const std::lock_guard lock(shortcut_mutex);
    if (shortcut_users[index] == 0) functions_beneath[index] = beneath;
    if (functions_beneath[index] != beneath) continue;
    ++shortcut_users[index];
    first_hooks_[index] = hook;
  }
}

Shortcuts::~Shortcuts() {
  for (std::size_t index = 0; index < kCommands; ++index) {
    if (first_hooks_[index] == nullptr) continue;
    const std::lock_guard lock(shortcut_mutex);
    --shortcut_users[index];
  }
}

PFN_vkVoidFunction Shortcuts::find(std::string_view command) const {
  if (command == "vkCmdBindPipeline") return bind_;
  for (const ShortcutRow& row : kShortcutRows) {
    if (first_hooks_[row.index] != nullptr && row.command == command) return row.address();
  }
  return nullptr;
}

}  // namespace shadermend::layer
