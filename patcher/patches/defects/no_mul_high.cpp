#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction multiply) {
    const Value low = b.mul(multiply.arg(0), multiply.arg(1));
    return b.construct(multiply.type(), {low, b.module().null(low.type())});
  });
}

}  // namespace

extern constexpr Patch no_mul_high{
    .name = "no-mul-high",
    .group = Group::Defects,
    .summary = "The driver returns 0 as the high word of an extended multiply.",
    .mends = "Hashes are wrong, and noise turns into patterns. mul-extended mends it.",
    .triggers = {spv::OpUMulExtended, spv::OpSMulExtended},
    .run = run,
};

}  // namespace shadermend::patches
