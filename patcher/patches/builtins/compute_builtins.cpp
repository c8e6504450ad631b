// Hardware supplies the workgroup's id and one form of the local id. The other builtins are
// arithmetic, which a young driver may lack or get wrong.
#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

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

Value size_along(Builder& b, Value size, Word axis) {
  const auto known = size.constant(axis);
  return known ? b.module().uint(static_cast<Word>(*known)) : b.extract(size, axis);
}

Value index_from_id(Builder& b, const EntryPoint& entry) {
  const Value size = workgroup_size(b, entry);
  Value id;
  Value index;
  for (const Word axis : {2, 1, 0}) {
    if (size.constant(axis) == 1U) continue;  // The id is 0 along it.
    if (!id) id = local_id(b, entry);
    const Value own = b.extract(id, axis);
    index = index ? b.add(b.mul(index, size_along(b, size, axis)), own) : own;
  }
  return index ? index : b.module().uint(0);
}

Value id_from_index(Builder& b, const EntryPoint& entry) {
  const Value size = workgroup_size(b, entry);
  const Value index =
      read_builtin(b, entry, spv::BuiltInLocalInvocationIndex, size.type().scalar());
  const Value width = size_along(b, size, 0);
  const Value height = size_along(b, size, 1);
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
        "Compute effects are missing or fill only one corner, because the driver does not supply "
        "these two builtins.",
    .cost = "It adds a few integer instructions at the start of the shader.",
    .declines = "It declines a builtin that is a member of a block.",
    .options = {{.name = "from",
                 .type = OptionType::Keyword,
                 .summary =
                     "The builtin that the driver gets right. With local-index, the patch computes "
                     "LocalInvocationId from LocalInvocationIndex, and not the reverse.",
                 .fallback = "local-id",
                 .keywords = "local-id|local-index"}},
    .stages = kWorkgroupStages,
    .triggers = {spv::BuiltInGlobalInvocationId, spv::BuiltInLocalInvocationIndex,
                 spv::BuiltInLocalInvocationId},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
