// Games index a Direct3D 12 heap with stale or uninitialised values. Robust buffer access does not
// cover that: the driver takes whatever memory follows the set for a descriptor.
#include "pass/host_reader.hpp"
#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/descriptors.hpp"

namespace shadermend::patches {
namespace {

bool indexes_unsized_descriptors(Instruction chain) {
  if (chain.arg_count() < 2) return false;
  const Type base = chain.arg(0).type();
  return points_to_descriptor_array(base) && base.pointee().op() == spv::OpTypeRuntimeArray &&
         // Such an array is inside a buffer, where DXC declares blocks too.
         !chain.module().decoration(base.pointee().id(), spv::DecorationArrayStride);
}

// The largest valid index, or nothing if that is not known.
Value last_index(Pass& pass, HostReader& host, Builder& b, Value array) {
  if (pass.options().has("count")) {
    return b.module().uint(static_cast<Word>(pass.options().integer("count") - 1));
  }
  const Value root = access_path(array).root;
  const DescriptorBinding* found =
      root.definition().op() == spv::OpVariable ? host.binding_of(root) : nullptr;
  if (found == nullptr) return {};
  DescriptorBinding binding = *found;
  const std::string_view refusal = host.layout().refusals.of(HostInput::DescriptorCounts);
  if (binding.is_variable && !refusal.empty()) {
    pass.remark("a variable count is taken as the layout's largest: " + std::string(refusal));
    binding.is_variable = false;
  }
  return host.last_descriptor(b, binding);
}

// A negative index counts as a very large one.
Value at_most(Builder& b, Value index, Value last) {
  if (const auto bound = last.constant()) {
    if (largest_index(index) <= *bound) return index;
    if (index.constant()) return last;
  }
  const Word width = index.type().width();
  if (width < 32) index = b.op(spv::OpSConvert, b.module().int_type(), {index});
  if (width > 32) last = b.op(spv::OpUConvert, index.type().as_unsigned(), {last});
  return b.glsl(GLSLstd450UMin, last.type(), {index, last});
}

void run(Pass& pass) {
  Module& module = pass.module();
  HostReader host(pass, HostInput::DescriptorCounts,
                  "only the layer knows the layout's count, and only in a pipeline: give count=N");
  for (const Instruction chain : module.find({spv::OpAccessChain, spv::OpInBoundsAccessChain})) {
    if (!indexes_unsized_descriptors(chain) || largest_index(chain.arg(1)) == 0) continue;
    const Value index = chain.arg(1);
    Builder b = Builder::before(chain);
    const Value last = last_index(pass, host, b, chain.arg(0));
    if (!last) {
      pass.leave("the pipeline's layout does not tell the count of an array: give count=N");
      continue;
    }
    const Value clamped = at_most(b, index, last);
    if (clamped == index) continue;
    if (!clamped.constant() && module.decoration(index.id(), spv::DecorationNonUniform)) {
      module.decorate(clamped.id(), spv::DecorationNonUniform);
    }
    chain.set_arg(1, clamped);
    pass.count();
  }
  host.finish();
}

}  // namespace

extern constexpr Patch clamp_descriptor{
    .name = "clamp-descriptor",
    .group = Group::Memory,
    .summary = "Keeps an index into an unsized descriptor array below the layout's count.",
    .mends =
        "The device is lost, the game crashes or the wrong texture flashes, because a bindless "
        "shader indexes past the end of its descriptor heap.",
    .cost =
        "Each such index gains a minimum. Where the count is variable, the shader loads it, and "
        "the layer binds one more descriptor set at each of its dispatches and draws.",
    .declines =
        "Unless `count` is given, it declines outside the layer, and leaves an array that is "
        "passed whole to a function. Where the layer cannot learn a set's variable count, as with "
        "descriptor buffers, it takes the largest that the layout allows.",
    .options = {{.name = "count",
                 .type = OptionType::Integer,
                 .summary = "The number of descriptors in each such array, in place of the "
                            "layout's.",
                 .min = 1,
                 .max = 2147483647}},
    .triggers = {spv::OpTypeRuntimeArray},
    .run = run,
};

}  // namespace shadermend::patches
