// The table of hooks, with features and a driver that only say that they ran.
#include <gtest/gtest.h>

#include <string>

#include "../../../layer/commands/hook.hpp"

namespace shadermend::layer {
namespace {

// It serves as its own queue and command buffer.
struct Owner {
  static Owner& of(void* dispatchable) { return *static_cast<Owner*>(dispatchable); }
  explicit Owner(std::string wanted);

  template <class Command>
  Command first(const char* name) const {
    return reinterpret_cast<Command>(hooks.first(name));
  }
  VkQueue queue() { return reinterpret_cast<VkQueue>(this); }

  std::string features;
  std::string trace;
  HookChains<Owner> hooks;
};

VKAPI_ATTR VkResult VKAPI_CALL driver_submit(VkQueue queue, std::uint32_t count,
                                             const VkSubmitInfo*, VkFence) {
  Owner::of(queue).trace += std::to_string(count);
  return VK_ERROR_DEVICE_LOST;
}

template <char Name>
VkResult submit(Owner& owner, PFN_vkQueueSubmit next, VkQueue queue, std::uint32_t count,
                const VkSubmitInfo* infos, VkFence fence) {
  owner.trace += {Name, '('};
  const VkResult result = next(queue, count + 1, infos, fence);
  owner.trace += ')';
  return result;
}

VkResult wait_idle(Owner&, PFN_vkQueueWaitIdle next, VkQueue queue) { return next(queue); }

const Hooks<Owner> a_hooks{SHADERMEND_HOOK(vkQueueSubmit, submit<'a'>)};
const Hooks<Owner> b_hooks{SHADERMEND_HOOK(vkQueueWaitIdle, wait_idle),
                           SHADERMEND_HOOK(vkQueueSubmit, submit<'b'>)};
const Hooks<Owner> c_hooks{SHADERMEND_HOOK(vkQueueSubmit, submit<'c'>)};

template <char Name>
bool wants(const Owner& owner) {
  return owner.features.find(Name) != std::string::npos;
}

constexpr Subscriber<Owner> kTable[] = {
    {&a_hooks, wants<'a'>}, {&b_hooks, wants<'b'>}, {&c_hooks, wants<'c'>}};

Owner::Owner(std::string wanted) : features(std::move(wanted)) {
  hooks.link(kTable, *this, [](std::string_view name) {
    return name == "vkQueueSubmit" ? reinterpret_cast<PFN_vkVoidFunction>(driver_submit) : nullptr;
  });
}

std::string trace_of(Owner& owner, PFN_vkQueueSubmit command) {
  EXPECT_EQ(command(owner.queue(), 0, nullptr, VK_NULL_HANDLE), VK_ERROR_DEVICE_LOST);
  return owner.trace;
}

TEST(Hooks, EverySubscriberRunsInTheTablesOrderAndEachDeviceHasItsOwnChain) {
  Owner all("abc");
  Owner ends("ac");
  Owner middle("b");
  EXPECT_EQ(trace_of(all, all.first<PFN_vkQueueSubmit>("vkQueueSubmit")), "a(b(c(3)))");
  EXPECT_EQ(trace_of(ends, ends.first<PFN_vkQueueSubmit>("vkQueueSubmit")), "a(c(2))");
  EXPECT_EQ(trace_of(middle, middle.first<PFN_vkQueueSubmit>("vkQueueSubmit")), "b(1)");
}

TEST(Hooks, ACommandWithNoSubscriberHasNoHook) {
  EXPECT_EQ(Owner("").hooks.first("vkQueueSubmit"), nullptr);
  EXPECT_EQ(Owner("ac").hooks.first("vkQueueWaitIdle"), nullptr);
  EXPECT_NE(Owner("b").hooks.first("vkQueueWaitIdle"), nullptr);
  EXPECT_EQ(Owner("abc").hooks.first("vkCmdDraw"), nullptr);
}

TEST(Hooks, TheFunctionForAnyDeviceRunsOnlyWhatThatDeviceWants) {
  const auto any = reinterpret_cast<PFN_vkQueueSubmit>(
      find_hook<Owner>(kTable, "vkQueueSubmit", [](const auto&) { return true; }));
  Owner none("");
  Owner last("c");
  EXPECT_EQ(trace_of(none, any), "0");
  EXPECT_EQ(trace_of(last, any), "c(1)");
}

}  // namespace
}  // namespace shadermend::layer
