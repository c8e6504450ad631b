// Direct3D and Metal have no NumWorkgroups, so translators and young drivers hand the count to the
// shader in a buffer. Here the layer does that, or the user states the count.
#include <charconv>

#include "base/spelling.hpp"
#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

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

Value declare_count_buffer(Pass& pass) {
  const PipelineState& pipeline = pass.pipeline(PipelinePart::WorkgroupCount);
  if (!pipeline.count_set) {
    Pass::decline(pipeline.count_unavailable.empty()
                      ? "only the layer knows the count, and only in a pipeline: give count=XxYxZ"
                      : std::string(pipeline.count_unavailable));
  }
  pass.report.requirements.workgroup_count = true;
  Module& module = pass.module();
  const Type block = module.type(spv::OpTypeStruct, {module.uint_type(3).id()});
  module.decorate(block.id(), spv::DecorationBlock);
  module.decorate(block.id(), spv::DecorationOffset, {0}, 0);
  const Value buffer = module.add_variable(spv::StorageClassUniform, block);
  module.decorate(buffer.id(), spv::DecorationDescriptorSet, {*pipeline.count_set});
  module.decorate(buffer.id(), spv::DecorationBinding, {0});
  return buffer;
}

void run(Pass& pass) {
  Module& module = pass.module();
  Value buffer;
  const auto count = [&](Builder& b, const EntryPoint& entry) {
    if (pass.options().has("count")) {
      const auto [x, y, z] = stated_count(pass.options());
      return module.composite(module.uint_type(3),
                              {module.uint(x), module.uint(y), module.uint(z)});
    }
    if (!buffer) buffer = declare_count_buffer(pass);
    entry.add_to_interface(buffer);
    return b.load(b.access(buffer, Word{0}));
  };
  pass.count(replace_input(module, kWorkgroupStages, spv::BuiltInNumWorkgroups, count));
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
        "descriptor set at each of its dispatches. An indirect dispatch also gets a 12-byte copy "
        "between two barriers.",
    .declines =
        "Unless `count` is given, it declines outside the layer, and where the layer cannot add "
        "its descriptor set to the pipeline.",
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
