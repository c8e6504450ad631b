// One run of one patch on one module. A patch's file includes this and little else.
#pragma once

#include <string>
#include <vector>

#include "pass/outcome.hpp"
#include "pass/patch_config.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

class Pass {
 public:
  Pass(Module& module, const PatchConfig& config, const Context& context)
      : module_(module), config_(config), context_(context) {}

  Module& module() const { return module_; }
  const PatchConfig& options() const { return config_; }
  bool has(Feature feature) const { return context_.features.has(feature); }
  bool has_robust_buffers() const { return context_.robust_buffers; }
  bool allows_array_length() const { return !context_.no_array_length; }
  Word max_uniform_range() const { return context_.max_uniform_range; }
  void require(Feature feature) const;  // Declines without it.
  // Name the part that is read: the layer then patches again for a pipeline that differs in it.
  const PipelineState& pipeline(PipelinePart part);

  // Has the layer do this for the stage, which counts as a site. Declines if it cannot.
  void request(HostActions actions);

  // Builder::replace at each instruction among the patch's triggers, or among `instructions`.
  // Those that are replaced are counted.
  void replace(Callback<Value(Builder&, Instruction)> make);
  void replace(std::initializer_list<Enumerant> instructions,
               Callback<Value(Builder&, Instruction)> make);
  // For changes in place at the triggers, such as set_arg. The builder writes before the
  // instruction, and `change` returns whether it changed it.
  void edit(Callback<bool(Builder&, Instruction)> change);
  // A patch that counts no site has had nothing to do.
  void count(std::uint32_t sites = 1) { report.sites += sites; }

  // At any moment: all that the patch has changed is undone.
  [[noreturn]] static void decline(const std::string& reason) { throw Declined(reason); }
  // Tells the user of work that it cannot do. If it does no other, it has declined.
  void leave(std::string reason) {
    remark(std::move(reason));
    report.left_work = true;
  }
  // Tells the user of anything else.
  void remark(std::string text) { report.remark = std::move(text); }
  // Brings in a patch that runs later, with its defaults unless the user chose it too.
  void also_apply(const Patch& patch) { report.brought_in.push_back(&patch); }

  struct Report {
    std::uint32_t sites = 0;
    std::vector<RuleSites> rules;
    std::string remark;
    bool left_work = false;
    // With more features it would do more, and running it twice does no harm: leave no mark.
    bool unfinished = false;
    PipelineParts depends_on;
    HostRequirements requirements;  // It starts with those of the earlier patches.
    std::vector<const Patch*> brought_in;
  } report;

 private:
  void replace_all(std::span<const Enumerant> enumerants,
                   Callback<Value(Builder&, Instruction)> make);

  Module& module_;
  const PatchConfig& config_;
  const Context& context_;
};

}  // namespace shadermend
