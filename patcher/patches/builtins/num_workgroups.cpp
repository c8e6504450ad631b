// Direct3D and Metal have no NumWorkgroups, so translators and young drivers hand the count to the
// shader in a buffer. Here the layer does that, or the user states the count.
#include <charconv>

#include "base/spelling.hpp"
#include "pass/host_reader.hpp"
#include "spirv/edit/builtins.hpp"
#include "spirv/edit/host_memory.hpp"
#include "spirv/edit/mesh_count.hpp"

namespace shadermend::patches {
namespace {

std::array<Word, 3> stated_count(const PatchConfig& config) {
  const std::string text = lower_case(config.text("count"));
  std::array<Word, 3> count{};
  std::string_view rest = text;
  for (std::size_t axis = 0; axis < count.size(); ++axis) {
    const std::size_t end = axis == 2 ? rest.size() : rest.find('x');
    const std::string_view digits = trimmed(rest.substr(0, end));
    const char* const last = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), last, count[axis]);
    if (end == std::string_view::npos || error != std::errc() || stop != last || count[axis] == 0) {
      throw BadPatchConfig("count must be three positive numbers such as 8x4x1, not '" +
                           config.text("count") + "'");
    }
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return count;
}

void check(const PatchConfig& config) {
  if (config.has("count")) stated_count(config);
}

// Nothing can be copied inside a render pass, so these stages read the draw's arguments themselves.
Value drawn_count(Pass& pass, HostReader& host, Builder& b, const EntryPoint& entry) {
  if (entry.stage() == Stage::Mesh && pass.pipeline(PipelinePart::Layout).has_task_stage) {
    const Words task = host.layout().task_code;
    if (!task.empty()) return receive_mesh_count(b, entry, task);
    Pass::decline(
        "a task shader gives this mesh shader its count, and the layer cannot change both");
  }
  host.require();
  pass.require(Feature::BufferDeviceAddress);
  Module& module = pass.module();
  const Value draw = read_builtin(b, entry, spv::BuiltInDrawIndex, module.uint_type());
  const Value step = b.mul(draw, host.block(b, host_block::kCountStride));
  const Value first = host.block(b, host_block::kCountAddress, 2);
  const Value low = b.add(b.extract(first, 0), step);
  const Value wraps = b.compare(spv::OpULessThan, low, step);
  const Value carry = b.select(wraps, module.uint(1), 0);
  const Value address = b.construct(first.type(), {low, b.add(b.extract(first, 1), carry)});

  const Id word = module.uint_type().id();
  const Type arguments = module.type(spv::OpTypeStruct, {word, word, word});
  module.decorate(arguments.id(), spv::DecorationBlock);
  for (Word axis = 0; axis < 3; ++axis) {
    module.decorate(arguments.id(), spv::DecorationOffset, {4 * axis}, axis);
    module.decorate(arguments.id(), spv::DecorationNonWritable, {}, axis);
  }
  const Value pointer = pointer_to_address(b, address, arguments);
  return b.each_component(module.uint_type(3), [&](Word axis) {
    const std::array<Word, 3> operands{b.access(pointer, axis).id(), spv::MemoryAccessAlignedMask,
                                       4};
    return b.op(spv::OpLoad, module.uint_type(), operands);
  });
}

void run(Pass& pass) {
  Module& module = pass.module();
  HostReader host(pass, HostInput::WorkgroupCount,
                  "only the layer knows the count, and only in a pipeline: give count=XxYxZ");
  const auto count = [&](Builder& b, const EntryPoint& entry) {
    if (pass.options().has("count")) {
      const auto [x, y, z] = stated_count(pass.options());
      const Type three = module.uint_type(3);
      return module.composite(three, {module.uint(x), module.uint(y), module.uint(z)});
    }
    // The entry point of another stage does not run, and is to ask for no feature.
    const bool is_drawn = entry.stage() != Stage::Compute &&
                          pass.pipeline(PipelinePart::Entry).stage == entry.stage();
    return is_drawn ? drawn_count(pass, host, b, entry)
                    : host.block(b, host_block::kWorkgroupCount, 3);
  };
  pass.count(replace_input(module, kWorkgroupStages, spv::BuiltInNumWorkgroups, count));
  host.finish(kWorkgroupStages);
}

}  // namespace

extern constexpr Patch num_workgroups{
    .name = "num-workgroups",
    .group = Group::Emulations,
    .neutral = true,
    .summary = "Hides NumWorkgroups from the driver; the layer supplies the count.",
    .mends =
        "Compute work covers too little or lands in the wrong place, often only with indirect "
        "dispatches, because the driver reports a wrong gl_NumWorkGroups.",
    .cost =
        "The shader loads the count from a uniform buffer, and the layer binds one more "
        "descriptor set at each of its dispatches or draws. An indirect dispatch also gets a "
        "12-byte copy between two barriers. Once a task or mesh shader reads the count, each "
        "render pass lies between two barriers. A mesh shader after a task shader needs none of "
        "that: their payload grows by 12 bytes.",
    .declines =
        "Unless `count` is given, it declines outside the layer, where the layer cannot add "
        "its descriptor set to the pipeline, and in a mesh shader whose task shader cannot pass "
        "the count on.",
    .options = {{.name = "count",
                 .type = OptionType::Text,
                 .summary = "A fixed count such as 8x4x1, for a shader whose dispatch is known."}},
    .stages = kWorkgroupStages,
    .triggers = {spv::BuiltInNumWorkgroups},
    .eliminates = true,
    .check = check,
    .run = run,
};

}  // namespace shadermend::patches
