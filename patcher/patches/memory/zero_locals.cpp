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
    if (has_initializer(variable.value())) return;
    if (types.is_plain(type)) {
      initialize_to_zero(variable.value());
      pass.count();
    } else if (type.op() == spv::OpTypeStruct) {
      pass.leave("a struct has a member that has no zero, such as a pointer or an image");
    }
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
        "Noise, blocks or flicker change from frame to frame or from driver to driver, because "
        "the shader reads a variable before writing it.",
    .cost =
        "A variable that is written before it is read costs nothing, since drivers drop the extra "
        "store. A large array is cleared in every invocation.",
    .declines =
        "It leaves images, samplers, ray queries, cooperative matrices and pointers, and the "
        "structs and arrays that hold one.",
    .triggers = {spv::StorageClassFunction, spv::StorageClassPrivate, spv::OpUndef},
    .run = run,
};

}  // namespace shadermend::patches
