#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

Value corner(Builder& b, const EntryPoint& /*entry*/, Value coord) {
  const Value floored = b.glsl(GLSLstd450Floor, {coord});
  return b.op(spv::OpVectorShuffle, coord.type(),
              std::array<Word, 6>{floored.id(), coord.id(), 0, 1, 6, 7});
}

void run(Pass& pass) {
  pass.count(change_input(pass.module(), {Stage::Fragment}, spv::BuiltInFragCoord, corner));
}

}  // namespace

extern constexpr Patch integer_fragcoord{
    .name = "integer-fragcoord",
    .group = Group::Defects,
    .summary = "The driver reports floor(FragCoord.xy).",
    .mends = "The picture is blurred or half a pixel out of place. fragcoord-half-pixel mends it.",
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragCoord},
    .run = run,
};

}  // namespace shadermend::patches
