// Hooks on Vulkan commands. Those of one command form a chain that ends in the driver.
//
// A hook takes the device's or the instance's state, the rest of the chain, and the arguments:
//
//   void bind(Device& device, PFN_vkCmdBindPipeline next, VkCommandBuffer, VkPipelineBindPoint,
//   ...)
//
// It passes the application's call on through `next`, so that every other hook sees it too.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#define SHADERMEND_HOOK(command, function) Trampoline<#command, PFN_##command, function>::hook()
// For a command that is also known with a suffix, such as KHR.
#define SHADERMEND_PROMOTED_HOOK(command, suffix, function) \
  SHADERMEND_HOOK(command, function), SHADERMEND_HOOK(command##suffix, function)

namespace shadermend::layer {

// `State` has a member `HookChains<State> hooks`, and `State::of(handle)` finds it.
template <class State>
struct Hook {
  // Hooks are numbered while the library loads.
  static inline std::size_t count = 0;

  const char* command;
  PFN_vkVoidFunction function;
  std::size_t index;
};

template <class State>
using Hooks = std::initializer_list<Hook<State>>;

// One row of a table. Of two hooks on a command, that of the earlier row runs first.
template <class State>
struct Subscriber {
  const Hooks<State>* hooks;
  bool (*wanted)(const State&);
};

template <class State>
using HookTable = std::span<const Subscriber<State>>;

// The first function for `command` whose hook passes `test`, or null.
template <class State, class Test>
PFN_vkVoidFunction find_hook(HookTable<State> table, std::string_view command, Test test) {
  for (const Subscriber<State>& subscriber : table) {
    for (const Hook<State>& hook : *subscriber.hooks) {
      if (test(hook) && hook.command == command) return hook.function;
    }
  }
  return nullptr;
}

// The chains of one device or instance. They do not change once they are linked.
template <class State>
class HookChains {
 public:
  struct Link {
    PFN_vkVoidFunction next = nullptr;
    bool subscribed = false;
  };

  // `below` gives the next layer's function for a command's name.
  template <class Below>
  void link(HookTable<State> table, const State& state, Below below) noexcept {
    table_ = table;
    for (auto row = table.rbegin(); row != table.rend(); ++row) {
      const bool wanted = row->wanted(state);
      for (const Hook<State>& hook : *row->hooks) {
        const PFN_vkVoidFunction later = first(hook.command);
        links_[hook.index] = {later != nullptr ? later : below(hook.command), wanted};
      }
    }
  }

  // Null if nothing subscribes to the command.
  PFN_vkVoidFunction first(std::string_view command) const {
    return find_hook(table_, command,
                     [&](const Hook<State>& hook) { return links_[hook.index].subscribed; });
  }

  const Link& operator[](std::size_t index) const { return links_[index]; }

 private:
  HookTable<State> table_;
  std::vector<Link> links_ = std::vector<Link>(Hook<State>::count);
};

template <std::size_t Size>
struct CommandName {
  constexpr CommandName(const char (&name)[Size]) noexcept { std::copy_n(name, Size, text); }
  char text[Size]{};
};

// Gives `Function` the signature of a Vulkan command.
template <CommandName Name, class Command, auto Function>
class Trampoline;

template <CommandName Name, class Result, class Handle, class... Arguments, auto Function>
class Trampoline<Name, Result(VKAPI_PTR*)(Handle, Arguments...), Function> {
  using Command = Result(VKAPI_PTR*)(Handle, Arguments...);
  template <class First>
  static std::remove_const_t<First> state_of(Result (*)(First&, Command, Handle, Arguments...));
  using State = decltype(state_of(Function));

 public:
  static Hook<State> hook() noexcept {
    index = Hook<State>::count++;
    return {Name.text, reinterpret_cast<PFN_vkVoidFunction>(call), index};
  }

 private:
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Arguments... arguments) {
    State& state = State::of(handle);
    const auto& link = state.hooks[index];
    const auto next = reinterpret_cast<Command>(link.next);
    // vkGetInstanceProcAddr hands out one function for every device.
    if (!link.subscribed) [[unlikely]]
      return next(handle, arguments...);
    return Function(state, next, handle, arguments...);
  }

  static inline std::size_t index = 0;
};

}  // namespace shadermend::layer
