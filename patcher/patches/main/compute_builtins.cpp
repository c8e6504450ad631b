// Hardware supplies the workgroup's id and one form of the local id. The other builtins are
// arithmetic, which a young driver may lack or get wrong.
#include "patches/pass.hpp"
#include "spirv/builtins.hpp"

namespace shadermend::patches {
namespace {

Value local_id(Builder& b, const EntryPoint& entry) {
  return read_builtin(b, entry, spv::BuiltInLocalInvocationId, b.module().uint_type(3));
}

Value global_id(Builder& b, const EntryPoint& entry) {
  const Value group = read_builtin(b, entry, spv::BuiltInWorkgroupId, b.module().uint_type(3));
  const Value first = b.mul(group, workgroup_size(b, entry));
  return b.add(first, local_id(b, entry));
}

Value index_from_id(Builder& b, const EntryPoint& entry) {
  const Value size = workgroup_size(b, entry);
  const Value id = local_id(b, entry);
  Value index = b.extract(id, 2);
  for (const Word axis : {1, 0}) {
    index = b.mul(index, b.extract(size, axis));
    index = b.add(index, b.extract(id, axis));
  }
  return index;
}

Value id_from_index(Builder& b, const EntryPoint& entry) {
  const Value size = workgroup_size(b, entry);
  const Value index =
      read_builtin(b, entry, spv::BuiltInLocalInvocationIndex, size.type().scalar());
  const Value width = b.extract(size, 0);
  const Value height = b.extract(size, 1);
  const Value row = b.udiv(index, width);
  return b.construct(size.type(), {b.umod(index, width), b.umod(row, height), b.udiv(row, height)});
}

void run(Pass& pass) {
  Module& module = pass.module();
  pass.count(replace_input(module, kWorkgroupStages, spv::BuiltInGlobalInvocationId, global_id));
  if (pass.options().text("from") == "local-index") {
    pass.count(
        replace_input(module, kWorkgroupStages, spv::BuiltInLocalInvocationId, id_from_index));
  } else {
    pass.count(
        replace_input(module, kWorkgroupStages, spv::BuiltInLocalInvocationIndex, index_from_id));
  }
}

}  // namespace

extern constexpr Patch compute_builtins{
    .name = "compute-builtins",
    .group = Group::Main,
    .neutral = true,
    .summary = "Computes GlobalInvocationId and LocalInvocationIndex in the shader.",
    .mends =
        "Compute effects that are missing or fill only one corner, on a driver that does not "
        "supply those two builtins.",
    .cost = "A few integer instructions at the start of the shader.",
    .declines = "It declines a builtin that is a member of a block.",
    .symptoms = {Symptom::Garbage, Symptom::BlackPixels},
    .options = {{.name = "from",
                 .type = OptionType::Keyword,
                 .summary = "The builtin that the driver gets right. With local-index, "
                            "LocalInvocationId is computed instead.",
                 .fallback = "local-id",
                 .keywords = "local-id|local-index"}},
    .stages = kWorkgroupStages,
    .triggers = {spv::BuiltInGlobalInvocationId, spv::BuiltInLocalInvocationIndex,
                 spv::BuiltInLocalInvocationId},
    .hides = true,
    .run = run,
};

}  // namespace shadermend::patches
