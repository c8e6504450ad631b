// A game that leaves out a barrier works on drivers that happen to finish one command before the
// next.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  const std::string_view when = pass.options().text("when");
  HostActions actions;
  if (when != "after") actions.add(HostAction::BarrierBefore);
  if (when != "before") actions.add(HostAction::BarrierAfter);
  pass.request(actions);
}

}  // namespace

extern constexpr Patch command_barrier{
    .name = "command-barrier",
    .group = Group::Commands,
    .summary =
        "Puts a full memory barrier around each dispatch of the shader, or around the render pass "
        "that draws with it.",
    .mends =
        "Shadows, lighting or whole objects flicker or show blocks of stale data, because the "
        "application left out a barrier between two commands.",
    .cost =
        "It adds no instructions, but the GPU waits at each barrier. When a render pass begins, "
        "the layer cannot know what it will draw. So once a graphics pipeline needs a barrier "
        "before, every render pass that begins from then on gets one.",
    .declines = "It declines outside the layer. It cannot order two draws of one render pass.",
    .options = {{.name = "when",
                 .type = OptionType::Keyword,
                 .summary = "The side of the command on which the barrier goes.",
                 .fallback = "both",
                 .keywords = "before|after|both"}},
    .run = run,
};

}  // namespace shadermend::patches
