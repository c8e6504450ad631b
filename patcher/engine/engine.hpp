// The one engine behind the layer and the program: words and context in, words and outcomes out.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/configuration.hpp"
#include "engine/shader_result.hpp"
#include "pass/apply.hpp"
#include "rules/device_actions.hpp"
#include "rules/target.hpp"

namespace shadermend {

struct ShaderPlan;

// A configuration narrowed to one application and device. Safe from any thread.
class Engine {
 public:
  // Drops the rules that cannot match `target`. `configuration` must outlive this.
  Engine(const Configuration& configuration, const Target& target);
  ~Engine();

  // Another configuration may take its place while the application runs. The next four then answer
  // for every configuration that there could be.
  bool live() const;
  // It has something to do with shaders, if only to dump them.
  bool active() const;
  // It may hand the driver other code than the application's.
  bool may_change_code() const;
  // Some shader may get this patch.
  bool may_apply(std::string_view patch) const;
  // And get it with that option left out.
  bool may_apply_without(std::string_view patch, std::string_view option) const;
  // Features that those patches would use.
  Features wants() const;
  const DeviceActions& device_actions() const;
  // Of those hidden that are neither known nor among the device's.
  void warn_of_unknown_extensions(std::span<const std::string_view> offered) const;
  // Of the version, patches, defects, rules and replacement files: all that decides the output.
  std::uint64_t digest() const;

  // Replaces, patches, validates, dumps and logs. Bad code is logged and left unchanged. Throws
  // only std::bad_alloc. For a module that nothing concerns, it neither allocates nor locks.
  ShaderResult mend(Words words, const Context& context, LogMode log_mode = LogMode::First) const;
  // The same, for a caller that tells the user itself.
  ShaderResult mend_without_log(Words words, const Context& context) const;

  // For a caller that edits the plan. That of bad code is empty.
  ShaderPlan plan_for(Words words, const PipelineState& pipeline) const;
  ShaderResult mend(Words words, const Context& context, const ShaderPlan& plan,
                    std::optional<LogMode> log_mode) const;
  // What the plan would make of the code, with no checks, dump or log.
  ShaderResult preview(Words words, const Context& context, const ShaderPlan& plan) const;

  // The application named a shader through VK_EXT_debug_utils; only a dump records it.
  bool records_names() const;
  void record_name(std::uint64_t hash, std::string_view name) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace shadermend
