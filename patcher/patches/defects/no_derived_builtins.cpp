#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  for (const auto builtin : {spv::BuiltInGlobalInvocationId, spv::BuiltInLocalInvocationIndex}) {
    pass.count(change_input(
        pass.module(), kWorkgroupStages, builtin,
        [](Builder& b, const EntryPoint&, Value real) { return b.module().null(real.type()); }));
  }
}

}  // namespace

extern constexpr Patch no_derived_builtins{
    .name = "no-derived-builtins",
    .group = Group::Defects,
    .summary = "The driver reports 0 for GlobalInvocationId and LocalInvocationIndex.",
    .mends = "Every invocation works on the first element. compute-builtins mends it.",
    .stages = kWorkgroupStages,
    .triggers = {spv::BuiltInGlobalInvocationId, spv::BuiltInLocalInvocationIndex},
    .run = run,
};

}  // namespace shadermend::patches
