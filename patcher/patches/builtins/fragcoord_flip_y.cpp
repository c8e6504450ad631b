// OpenGL's window coordinates start at the lower left. All that is measured along y turns with
// them.
#include "pass/host_reader.hpp"
#include "spirv/analysis/function_stages.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

std::uint32_t mirror_input(Module& module, spv::BuiltIn builtin,
                           Callback<Operand(Builder&)> extent) {
  return change_input(module, {Stage::Fragment}, builtin,
                      [&](Builder& b, const EntryPoint&, Value real) {
                        const Value y = b.extract(real, 1);
                        return b.insert(real, 1, b.sub(extent(b), y));
                      });
}

// Compute shaders have derivatives too, and no window.
std::vector<Instruction> fragment_code_along_y(Module& module) {
  const std::vector<Instruction> found =
      module.find({spv::OpFunction, spv::OpDPdy, spv::OpDPdyFine, spv::OpDPdyCoarse,
                   GLSLstd450InterpolateAtOffset});
  const FunctionStages function_stages(module);
  std::vector<Instruction> code;
  Stages stages;
  for (const Instruction instruction : found) {
    if (instruction.op() == spv::OpFunction) {
      stages = function_stages.of(instruction.id());
    } else if (stages == Stages{Stage::Fragment}) {
      code.push_back(instruction);
    } else if (stages.has(Stage::Fragment)) {
      Pass::decline("a function with a y derivative also serves a stage that has no window");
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
  HostReader host(pass, HostInput::RenderArea,
                  "only the layer knows the render area, and only in a pipeline: give height=N");
  pass.count(mirror_input(module, spv::BuiltInFragCoord, [&](Builder& b) -> Operand {
    if (pass.options().has("height")) return static_cast<double>(pass.options().integer("height"));
    const Type real = module.float_type();
    return b.op(spv::OpConvertUToF, real, {host.block(b, host_block::kRenderBottom)});
  }));
  pass.count(
      mirror_input(module, spv::BuiltInSamplePosition, [](Builder&) { return Operand(1.0); }));
  host.finish({Stage::Fragment});
}

}  // namespace

extern constexpr Patch fragcoord_flip_y{
    .name = "fragcoord-flip-y",
    .group = Group::Emulations,
    .summary =
        "Gives FragCoord a lower-left origin, and flips y derivatives, interpolation offsets and "
        "sample positions to match.",
    .mends =
        "Screen-space effects are upside down, or bumps are lit from the wrong side, because the "
        "shader was written for OpenGL's window coordinates.",
    .cost =
        "Each value that is flipped takes one subtraction or negation. Without `height`, the layer "
        "binds one more descriptor set at each draw of a shader that reads FragCoord.",
    .declines =
        "It declines if a function that takes a y derivative is shared with a compute shader. "
        "Without `height`, it declines a shader that reads FragCoord outside the layer, and where "
        "the layer cannot add its descriptor set to the pipeline.",
    .options = {{.name = "height",
                 .type = OptionType::Integer,
                 .summary = "A fixed height in pixels; y becomes height - y. Without it, y counts "
                            "up from the lower edge of each draw's render area.",
                 .min = 1,
                 .max = 65536}},
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragCoord, spv::BuiltInSamplePosition, spv::OpDPdy, spv::OpDPdyFine,
                 spv::OpDPdyCoarse, GLSLstd450InterpolateAtOffset},
    .run = run,
};

}  // namespace shadermend::patches
