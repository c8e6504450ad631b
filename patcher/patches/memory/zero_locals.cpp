// A variable that is read before it is written holds whatever its register last did. Shaders that
// were only ever tried on a driver which happens to give zero come to depend on that.
#include "pass/pass.hpp"
#include "spirv/edit/plain_types.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  const PlainTypes types(module);

  const auto initialize = [&](Instruction variable) {
    const Type type = variable.type().pointee();
    if (has_initializer(variable.value()) || !types.is_plain(type)) return;
    const Id zero = module.null(type).id();
    if (variable.word(3) == spv::StorageClassPrivate) module.hoist(zero);
    variable.rewrite(spv::OpVariable, {variable.word(1), variable.id(), variable.word(3), zero});
    pass.count();
  };
  for (const Instruction global : module.variables(spv::StorageClassPrivate)) initialize(global);
  for (const Instruction local : module.find({spv::OpVariable})) initialize(local);

  // What an optimiser leaves of such a variable.
  for (const Instruction undefined : gather_undefined_values(module)) {
    if (!types.is_plain(undefined.type())) continue;
    undefined.rewrite(spv::OpConstantNull, {undefined.word(1), undefined.id()});
    pass.count();
  }
}

}  // namespace

extern constexpr Patch zero_locals{
    .name = "zero-locals",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Starts uninitialized local and private variables, and OpUndef, at zero.",
    .mends =
        "Noise, blocks or flicker that change from frame to frame or from driver to driver, "
        "because the shader reads a variable before writing it.",
    .cost =
        "Nothing for a variable that is written before it is read, since drivers drop the store. "
        "A large array is cleared in every invocation.",
    .declines =
        "It leaves images, samplers, ray queries, cooperative matrices and pointers, and the "
        "structs and arrays that hold one.",
    .triggers = {spv::StorageClassFunction, spv::StorageClassPrivate, spv::OpUndef},
    .run = run,
};

}  // namespace shadermend::patches
