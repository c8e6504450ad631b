// A loop whose end depends on garbage hangs the GPU. With a limit it draws a wrong pixel instead.
#include "pass/pass.hpp"
#include "spirv/edit/loops.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  const ControlFlow flow(module, Placed::LabelsAndCalls);
  pass.count(limit_loops(flow, application_loops(flow), pass.options().integer("max"),
                         [&](Builder&) { return module.uint(1); }));
}

}  // namespace

extern constexpr Patch loop_limit{
    .name = "loop-limit",
    .group = Group::Control,
    .summary = "Ends every loop after a number of iterations, so that a hang becomes a glitch.",
    .mends =
        "The picture freezes or the device is lost, because a loop's end depends on NaN, on "
        "uninitialized data or on another invocation that never runs.",
    .cost = "Each iteration gains an increment, a comparison and a branch.",
    .declines =
        "It declines if the code after a loop uses a value from inside it that no local variable "
        "can hold, such as a variable pointer or a struct with a buffer's layout. It leaves loops "
        "that cannot repeat, and those that other patches add.",
    .options = {{.name = "max",
                 .type = OptionType::Integer,
                 .summary = "The most iterations each time that a loop is entered; nested loops "
                            "multiply.",
                 .fallback = "100000",
                 .min = 1,
                 .max = 4294967295}},
    .triggers = {spv::OpLoopMerge},
    .run = run,
};

}  // namespace shadermend::patches
