#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction length) { return b.module().null(length.type()); });
}

}  // namespace

extern constexpr Patch no_array_length{
    .name = "no-array-length",
    .group = Group::Defects,
    .summary = "The driver reports 0 for the length of every run-time array.",
    .mends =
        "Work that is sized by a buffer goes missing, and clamped indices all become 0. "
        "array-length mends it.",
    .triggers = {spv::OpArrayLength, spv::OpUntypedArrayLengthKHR},
    .run = run,
};

}  // namespace shadermend::patches
