// OpenGL's window coordinates start at the lower left. All that is measured along y turns with
// them.
#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

std::uint32_t mirror_input(Module& module, spv::BuiltIn builtin, double extent) {
  return change_input(module, {Stage::Fragment}, builtin,
                      [&](Builder& b, const EntryPoint&, Value real) {
                        return b.insert(real, 1, b.sub(extent, b.extract(real, 1)));
                      });
}

// Compute shaders have derivatives too, and no window.
std::vector<Instruction> fragment_code_along_y(Module& module) {
  const std::vector<Instruction> found =
      module.find({spv::OpFunction, spv::OpDPdy, spv::OpDPdyFine, spv::OpDPdyCoarse,
                   GLSLstd450InterpolateAtOffset});
  constexpr Word kFragment = 1;
  constexpr Word kOthers = 2;
  const bool is_mixed = module.summary().stages != Stages{Stage::Fragment};
  IdMap users;
  if (is_mixed) {
    users = IdMap(module.id_space());
    const Usage usage(module);
    for (const EntryPoint& entry : entry_points(module)) {
      for (const Id function : usage.functions(entry.function_id())) {
        users[function] |= entry.stage() == Stage::Fragment ? kFragment : kOthers;
      }
    }
  }
  std::vector<Instruction> code;
  Word user = kFragment;
  for (const Instruction instruction : found) {
    if (instruction.op() == spv::OpFunction) {
      if (is_mixed) user = users.get(instruction.id());
    } else if (user == (kFragment | kOthers)) {
      Pass::decline("a function with a y derivative also serves a stage that has no window");
    } else if (user == kFragment) {
      code.push_back(instruction);
    }
  }
  return code;
}

void run(Pass& pass) {
  Module& module = pass.module();
  for (const Instruction instruction : fragment_code_along_y(module)) {
    Builder b = Builder::before(instruction);
    if (instruction.op() == spv::OpExtInst) {
      const Value offset = instruction.arg(1);
      instruction.set_arg(1, b.insert(offset, 1, b.negate(b.extract(offset, 1))));
    } else {
      instruction.set_arg(0, b.negate(instruction.arg(0)));
    }
    pass.count();
  }
  pass.count(mirror_input(module, spv::BuiltInFragCoord, pass.options().integer("height")));
  pass.count(mirror_input(module, spv::BuiltInSamplePosition, 1));
}

}  // namespace

extern constexpr Patch fragcoord_flip_y{
    .name = "fragcoord-flip-y",
    .group = Group::Emulations,
    .summary =
        "Gives FragCoord a lower-left origin, and turns y derivatives, interpolation offsets and "
        "sample positions with it.",
    .mends =
        "Screen-space effects are upside down, or bumps are lit from the wrong side, because the "
        "shader was written for OpenGL's window coordinates.",
    .cost = "One subtraction or negation for each of them.",
    .declines =
        "It declines where a compute shader shares a function that takes a y derivative. One "
        "height serves every target, so choose the shaders with a rule if their targets differ.",
    .options = {{.name = "height",
                 .type = OptionType::Integer,
                 .summary = "The height of the target in pixels: y becomes height - y.",
                 .required = true,
                 .min = 1,
                 .max = 65536}},
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragCoord, spv::BuiltInSamplePosition, spv::OpDPdy, spv::OpDPdyFine,
                 spv::OpDPdyCoarse, GLSLstd450InterpolateAtOffset},
    .run = run,
};

}  // namespace shadermend::patches
