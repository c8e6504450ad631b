#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  const auto zero = [&](Builder&, const EntryPoint&) { return module.null(module.uint_type(3)); };
  pass.count(replace_input(module, kWorkgroupStages, spv::BuiltInNumWorkgroups, zero));
}

}  // namespace

extern constexpr Patch no_num_workgroups{
    .name = "no-num-workgroups",
    .group = Group::Defects,
    .summary = "The driver reports 0 for NumWorkgroups.",
    .mends = "Compute work that is sized by the dispatch goes missing. num-workgroups mends it.",
    .stages = kWorkgroupStages,
    .triggers = {spv::BuiltInNumWorkgroups},
    .run = run,
};

}  // namespace shadermend::patches
