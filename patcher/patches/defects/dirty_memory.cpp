// A driver whose registers and shared memory are never zero by luck. The pattern is stored before
// any other code runs, so an initializer or zero-shared's stores have the last word.
#include "pass/pass.hpp"
#include "spirv/edit/memory_initializer.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

constexpr std::uint64_t kPattern = 0xCDCDCDCDCDCDCDCD;

bool is_scalar_or_vector(Type type) {
  return type.is_float() || type.is_integer() || type.is_bool();
}

void dirty_undefined_values(Pass& pass, const PlainTypes& types) {
  Module& module = pass.module();
  for (const Instruction undefined : gather_undefined_values(module)) {
    const Type type = undefined.type();
    if (!types.is_plain(type) || !is_scalar_or_vector(type)) continue;
    module.hoist(module.bits(type.scalar(), kPattern).id());
    const Instruction constant = module.bits(type, kPattern).definition();
    std::vector<Word> words(constant.words().begin() + 1, constant.words().end());
    words[1] = undefined.id();
    undefined.rewrite(constant.op(), words);
    pass.count();
  }
}

void run(Pass& pass) {
  Module& module = pass.module();
  const Usage usage(module);
  MemoryInitializer initializer(module, kPattern);
  dirty_undefined_values(pass, initializer.types());

  IdMap initializers(module.id_space());  // A function for each pointer type.
  const auto dirty = [&](Builder& b, Instruction variable) {
    const Type pointer = variable.type();
    if (has_initializer(variable.value()) || !initializer.types().is_plain(pointer.pointee()))
      return;
    pass.count();
    if (is_scalar_or_vector(pointer.pointee())) {
      return b.store(variable.value(), module.bits(pointer.pointee(), kPattern));
    }
    if (initializers.get(pointer.id()) == 0) {
      initializers[pointer.id()] = Builder::function(
          module.void_type(), {pointer}, [&](Builder& body, std::span<const Value> parameters) {
            const Value first = module.uint(0);
            initializer.fill(body, parameters, first, module.uint(1));
            return Value();
          });
    }
    b.call(initializers.get(pointer.id()), {variable.value()});
  };

  std::optional<Builder> start;
  for (const Instruction found : module.find({spv::OpFunction, spv::OpVariable})) {
    if (found.op() == spv::OpFunction) {
      start.reset();
      continue;
    }
    if (!start) start = Builder::after(found);
    dirty(*start, found);
  }

  for (const EntryPoint& entry : entry_points(module)) {
    const std::vector<Id> variables = usage.variables(entry.function_id());
    Builder b = Builder::at_start(entry.function());
    for (const Id id : variables) {
      const Instruction variable = module.definition(id);
      if (variable.op() == spv::OpVariable && variable.word(3) == spv::StorageClassPrivate) {
        dirty(b, variable);
      }
    }
    if (kWorkgroupStages.has(entry.stage())) pass.count(initializer.fill_shared(entry, variables));
  }
}

}  // namespace

extern constexpr Patch dirty_memory{
    .name = "dirty-memory",
    .group = Group::Defects,
    .summary = "Fills uninitialized local, private and shared variables with the byte 0xCD.",
    .mends =
        "A shader goes wrong if it depends on memory that happens to be zero. zero-locals and "
        "zero-shared mend it.",
    .cost = "It adds a store for each element, and a barrier in a shader that has shared memory.",
    .declines =
        "It leaves variables that have an initializer, opaque types and pointers. It fills an "
        "OpUndef only if it is a scalar or a vector.",
    .triggers = {spv::StorageClassFunction, spv::StorageClassPrivate, spv::StorageClassWorkgroup,
                 spv::OpUndef},
    .run = run,
};

}  // namespace shadermend::patches
