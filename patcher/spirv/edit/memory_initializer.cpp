#include "spirv/edit/memory_initializer.hpp"

#include <algorithm>

#include "spirv/edit/builtins.hpp"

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

Value product(Builder& b, Value x, Value y) {
  const auto known_x = x.constant(), known_y = y.constant();
  if (!known_x || !known_y) return b.mul(x, y);
  return b.module().uint(static_cast<Word>(*known_x * *known_y));
}

// Calls `body` for first, first + step and so on below `end`. `first` is below `step`, so a short
// range needs no loop, which a driver cannot tell.
void for_share(Builder& b, Value first, Value end, Value step, Callback<void(Value)> body) {
  const auto known_end = end.constant(), known_step = step.constant();
  if (!known_end || !known_step || *known_end > *known_step) {
    b.count_loop(first, end, step, body);
  } else if (*known_end == *known_step) {
    body(first);
  } else {
    b.if_then(b.compare(spv::OpULessThan, first, end), [&] { body(first); });
  }
}

Value invocations(Builder& b, const EntryPoint& entry) {
  const Value size = workgroup_size(b, entry);
  const auto x = size.constant(0), y = size.constant(1), z = size.constant(2);
  if (x && y && z) return b.module().uint(static_cast<Word>(*x * *y * *z));
  const Value row = b.extract(size, 0);
  const Value slice = b.mul(row, b.extract(size, 1));
  return b.mul(slice, b.extract(size, 2));
}

}  // namespace

// Nothing for a type that is filled part by part, or not at all.
Value MemoryInitializer::whole_value(Builder& b, Type type) {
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
void MemoryInitializer::fill_arrays(Builder& b, const Part& part, Value first, Value step) {
  // For each array, the number of parts in one of its elements; nothing stands for 1.
  std::vector<Value> strides(part.path.size());
  Value total;
  for (std::size_t at = part.path.size(); at-- != 0;) {
    if (part.path[at].is_member()) continue;
    strides[at] = total;
    const Value count = element_count(b, part.path[at].from);
    total = total ? product(b, total, count) : count;
  }
  for_share(b, first, total, step, [&](Value rest) {
    Value pointer = part.variable;
    for (std::size_t at = 0; at < part.path.size(); ++at) {
      if (part.path[at].is_member()) {
        pointer = b.access(pointer, part.path[at].member);
      } else if (strides[at]) {
        pointer = b.access(pointer, b.udiv(rest, strides[at]));
        rest = b.umod(rest, strides[at]);
      } else {
        pointer = b.access(pointer, rest);
      }
    }
    store(b, pointer, part.value);
  });
}

void MemoryInitializer::for_each_part(Builder& b, Value variable,
                                      Callback<void(const Part&)> visit) {
  Part part{variable};
  std::vector<Step>& path = part.path;
  Type type = variable.type().pointee();
  while (true) {
    steps_taken_ += path.size() + 1;
    if (steps_taken_ > kMaxSteps) throw Declined("its variables have too many nested members");
    const spv::Op op = type.op();
    part.value = whole_value(b, type);
    if (part.value) {
      visit(part);
    } else if (op == spv::OpTypeArray || op == spv::OpTypeMatrix ||
               (op == spv::OpTypeStruct && type.length() != 0U)) {
      path.push_back({type});
      type = type.element();
      continue;
    }
    while (!path.empty() &&
           (!path.back().is_member() || ++path.back().member == path.back().from.length())) {
      path.pop_back();
    }
    if (path.empty()) return;
    type = path.back().from.element(path.back().member);
  }
}

void MemoryInitializer::fill(Builder& b, std::span<const Value> variables, Value first,
                             Value step) {
  std::vector<Part> singles;
  for (const Value variable : variables) {
    for_each_part(b, variable, [&](const Part& part) {
      if (std::ranges::all_of(part.path, &Step::is_member)) return singles.push_back(part);
      fill_arrays(b, part, first, step);
    });
  }
  if (singles.empty()) return;
  b.if_then(b.equal(first, 0), [&] {
    for (const Part& part : singles) {
      Value pointer = part.variable;
      for (const Step& inward : part.path) pointer = b.access(pointer, inward.member);
      store(b, pointer, part.value);
    }
  });
}

std::uint32_t MemoryInitializer::fill_shared(const EntryPoint& entry,
                                             const std::vector<Id>& variables) {
  std::vector<Value> shared;
  for (const Id id : variables) {
    const Instruction variable = module_.definition(id);
    if (variable.op() != spv::OpVariable || variable.word(3) != spv::StorageClassWorkgroup) {
      continue;
    }
    if (variable.size() == 4) {
      shared.push_back(variable.value());
    } else if (pattern_ != 0 && module_.decoration(id, spv::DecorationAliased)) {
      return 0;  // Blocks overlap, so filling another would undo this one's initializer.
    }
  }
  if (shared.empty()) return 0;

  const Type uint = module_.uint_type();
  const auto body = [&](Builder& b, std::span<const Value> index) {
    fill(b, shared, index[0], invocations(b, entry));
    return Value();
  };
  const Id function = Builder::function(module_.void_type(), {uint}, body);
  Builder b = Builder::at_start(entry.function());
  b.call(function, {read_builtin(b, entry, spv::BuiltInLocalInvocationIndex, uint)});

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
