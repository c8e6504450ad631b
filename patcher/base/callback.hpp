#pragma once

#include <type_traits>
#include <utility>

namespace shadermend {

template <class Signature>
class Callback;

// A parameter that refers to the caller's function. It neither copies nor allocates.
template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  template <class Function>
  requires std::is_invocable_r_v<Result, const Function&, Arguments...> Callback(
      const Function& function) {
    if constexpr (std::is_function_v<Function>) {
      target_.function = reinterpret_cast<void (*)()>(&function);
      call_ = [](Target target, Arguments... arguments) -> Result {
        return reinterpret_cast<Function*>(target.function)(std::forward<Arguments>(arguments)...);
      };
    } else {
      target_.object = &function;
      call_ = [](Target target, Arguments... arguments) -> Result {
        return (*static_cast<const Function*>(target.object))(
            std::forward<Arguments>(arguments)...);
      };
    }
  }

  Result operator()(Arguments... arguments) const {
    return call_(target_, std::forward<Arguments>(arguments)...);
  }

 private:
  union Target {
    const void* object;
    void (*function)();
  };
  Target target_;
  Result (*call_)(Target, Arguments...);
};

}  // namespace shadermend
