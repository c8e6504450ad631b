#include "spirv/filler.hpp"

#include "spirv/builtins.hpp"

namespace shadermend {
namespace {

// Structs of structs can have exponentially many parts.
constexpr std::size_t kMaxSteps = std::size_t{1} << 18;

bool has_vulkan_memory_model(Module& module) {
  return module.has_capability(spv::CapabilityVulkanMemoryModel);
}

void store(Builder& b, Value pointer, Value value) {
  if (pointer.type().storage() == spv::StorageClassWorkgroup &&
      has_vulkan_memory_model(b.module())) {
    b.statement(spv::OpStore, {pointer.id(), value.id(), spv::MemoryAccessNonPrivatePointerMask});
  } else {
    b.store(pointer, value);
  }
}

}  // namespace

// Nothing for a type that is filled part by part, or not at all.
Value Filler::whole_value(Builder& b, Type type) {
  const bool is_plain = types_.is_plain(type);
  if (is_plain && pattern_ == 0 && !types_.has_array(type)) return module_.null(type);
  if (!type.is_float() && !type.is_integer() && !type.is_bool()) return {};
  if (is_plain) return module_.bits(type, pattern_);
  // The module can store this narrow type, but have no constant of it.
  const Word count = type.components();
  const Type wide = type.is_float() ? module_.float_type(count) : module_.int_type(count);
  return b.op(type.is_float() ? spv::OpFConvert : spv::OpSConvert, type,
              {module_.bits(wide, pattern_)});
}

// Nested arrays are counted as one, so that a short outer array keeps all invocations busy too.
void Filler::fill_part(Builder& b, Value pointer, const std::vector<Step>& path, Value value,
                       Value first, Value step) {
  // For each array, the number of parts in one of its elements; nothing stands for 1.
  std::vector<Value> strides(path.size());
  Value total;
  for (std::size_t at = path.size(); at-- != 0;) {
    if (path[at].from.op() == spv::OpTypeStruct) continue;
    strides[at] = total;
    const Value count = element_count(b, path[at].from);
    total = total ? b.mul(total, count) : count;
  }
  const auto store_one = [&](Value rest) {
    Value part = pointer;
    for (std::size_t at = 0; at < path.size(); ++at) {
      if (path[at].from.op() == spv::OpTypeStruct) {
        part = b.access(part, path[at].member);
      } else if (strides[at]) {
        part = b.access(part, b.udiv(rest, strides[at]));
        rest = b.umod(rest, strides[at]);
      } else {
        part = b.access(part, rest);
      }
    }
    store(b, part, value);
  };
  if (total) {
    b.count_loop(first, total, step, store_one);
  } else {
    b.if_then(b.equal(first, 0), [&] { store_one(first); });
  }
}

void Filler::fill(Builder& b, Value pointer, Value first, Value step) {
  std::vector<Step> path;
  Type type = pointer.type().pointee();
  while (true) {
    steps_taken_ += path.size() + 1;
    if (steps_taken_ > kMaxSteps) throw Declined("its variables have too many nested members");
    const spv::Op op = type.op();
    if (const Value value = whole_value(b, type)) {
      fill_part(b, pointer, path, value, first, step);
    } else if (op == spv::OpTypeArray || op == spv::OpTypeMatrix ||
               (op == spv::OpTypeStruct && type.length() != 0U)) {
      path.push_back({type});
      type = type.element();
      continue;
    }
    while (!path.empty() && (path.back().from.op() != spv::OpTypeStruct ||
                             ++path.back().member == path.back().from.length())) {
      path.pop_back();
    }
    if (path.empty()) return;
    type = path.back().from.element(path.back().member);
  }
}

std::uint32_t Filler::fill_shared(const EntryPoint& entry, const std::vector<Id>& variables) {
  std::vector<Value> shared;
  for (const Id id : variables) {
    const Instruction variable = module_.definition(id);
    if (variable.op() != spv::OpVariable || variable.word(3) != spv::StorageClassWorkgroup)
      continue;
    if (variable.size() == 4) {
      shared.push_back(variable.value());
    } else if (pattern_ != 0 && module_.decoration(id, spv::DecorationAliased)) {
      return 0;  // Blocks overlap, so filling another would undo this one's initializer.
    }
  }
  if (shared.empty()) return 0;

  const Type uint = module_.uint_type();
  const Id function = Builder::function(module_.void_type(), {uint, uint},
                                        [&](Builder& b, std::span<const Value> parameters) {
                                          for (const Value variable : shared)
                                            fill(b, variable, parameters[0], parameters[1]);
                                          return Value();
                                        });

  Builder b = Builder::at_start(entry.function());
  const Value index = read_builtin(b, entry, spv::BuiltInLocalInvocationIndex, uint);
  const Value size = workgroup_size(b, entry);
  Value invocations = b.extract(size, 0);
  for (const Word axis : {1U, 2U}) invocations = b.mul(invocations, b.extract(size, axis));
  b.call(function, {index, invocations});

  Word semantics =
      Word{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsWorkgroupMemoryMask;
  if (has_vulkan_memory_model(module_)) {
    semantics |= Word{spv::MemorySemanticsMakeAvailableMask} | spv::MemorySemanticsMakeVisibleMask;
  }
  const Id scope = module_.uint(spv::ScopeWorkgroup).id();
  b.statement(spv::OpControlBarrier, {scope, scope, module_.uint(semantics).id()});
  return static_cast<std::uint32_t>(shared.size());
}

}  // namespace shadermend
