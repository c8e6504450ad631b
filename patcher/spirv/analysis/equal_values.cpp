#include "spirv/analysis/equal_values.hpp"

#include <array>
#include <tuple>
#include <utility>

#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/ir/float_mode.hpp"

namespace shadermend {
namespace {

// Like AccessPath, but with no allocation. The indices are last first.
struct LoadedPlace {
  explicit LoadedPlace(Instruction load) : root(load.arg(0).definition()) {
    for (std::size_t hops = 0; hops < indices.size() && derives_pointer(root.op()); ++hops) {
      const Words own = root.args().subspan(1);
      if (count + own.size() > indices.size()) break;
      for (std::size_t at = own.size(); at-- != 0;) indices[count++] = own[at];
      root = root.arg(0).definition();
    }
  }

  Instruction root;
  std::array<Id, 8> indices{};
  std::size_t count = 0;
};

// What a load through this pointer depends on. None if two loads can always differ.
[[gnu::noinline]] Dependence dependence_of_loads(Instruction root) {
  Module& module = root.module();
  if (root.type().op() != spv::OpTypePointer) return Dependence::None;
  switch (root.type().storage()) {
    case spv::StorageClassUniformConstant:
    case spv::StorageClassPushConstant: return Dependence::Operands;
    case spv::StorageClassInput: {
      const bool changes = module.decoration(root.id(), spv::DecorationVolatile) ||
                           module.decoration_value(root.id(), spv::DecorationBuiltIn) ==
                               spv::BuiltInHelperInvocation;
      return changes ? Dependence::Invocations : Dependence::Operands;
    }
    case spv::StorageClassUniform:
      if (descriptor_behind(root.type()) == Descriptor::UniformBuffer) return Dependence::Operands;
      [[fallthrough]];
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPhysicalStorageBuffer:
    case spv::StorageClassWorkgroup:
    case spv::StorageClassOutput:
      return module.summary().has(spv::DecorationVolatile) ? Dependence::None : Dependence::Memory;
    default: return Dependence::None;
  }
}

bool is_constant_declaration(Instruction instruction) {
  return instruction.op() >= spv::OpConstantTrue && instruction.op() <= spv::OpConstantNull;
}

class ValueComparison {
 public:
  explicit ValueComparison(const ValueOrigins& origins)
      : origins_(origins), module_(origins.module()) {}

  [[gnu::flatten, gnu::noinline]] bool parts(ValuePart a, ValuePart b, int depth) {
    a = origins_.of(a);
    b = origins_.of(b);
    if (a == b) return true;
    const Instruction first = module_.definition(a.value);
    if (is_constant_declaration(first)) {
      if (const auto bits = origins_.constant(a)) return bits == origins_.constant(b);
    }
    if (depth == kMaxDepth || --steps_left_ < 0) return false;
    const Instruction second = module_.definition(b.value);
    if (first.op() == spv::OpLoad) {
      return second.op() == spv::OpLoad && loads(first, a.index, second, b.index, depth + 1);
    }
    const OperationKey key = operation_key(first);
    return key != 0 && key == operation_key(second) && computations(a, b, depth + 1);
  }

  [[gnu::noinline]] bool images(Value a, Value b, int depth) {
    if (a == b) return true;
    if (!a || !b || depth == kMaxDepth) return false;
    const ImageSource one = ImageSource::of(a);
    const ImageSource other = ImageSource::of(b);
    if (one.non_uniform != other.non_uniform) return false;
    if (one.value != a || other.value != b) {
      return images(one.value, other.value, depth + 1) &&
             images(one.sampler, other.sampler, depth + 1);
    }
    const Instruction first = a.definition();
    const Instruction second = b.definition();
    if (first.op() != second.op()) return false;
    if (first.op() == spv::OpImage) return images(first.arg(0), second.arg(0), depth + 1);
    return first.op() == spv::OpLoad && loads(first, 0, second, 0, depth + 1);
  }

 private:
  static constexpr int kMaxDepth = 12;

  FlatType type_of(Id value) const { return origins_.types().of_value(value); }

  [[gnu::flatten, gnu::noinline]] bool computations(ValuePart a, ValuePart b, int depth) {
    const Instruction first = module_.definition(a.value);
    const Instruction second = module_.definition(b.value);
    const Computation one = Computation::of(first);
    const Computation other = Computation::of(second);
    const OperationTraits traits = operation_traits(one.key);
    if (one.key == 0 || one.key != other.key || one.literal != other.literal ||
        one.count != other.count || one.by_component != other.by_component) {
      return false;
    }
    if (!one.by_component && (a.index != b.index || first.type() != second.type())) return false;
    // Most pairs differ at once in some operand, which saves going down the others.
    for (std::size_t at = 0; one.by_component && at < one.count; ++at) {
      if (!start_alike(component(one.operand(at), a.index), component(other.operand(at), b.index)))
        return false;
    }
    for (std::size_t at = 0; at < one.count; ++at) {
      const Id x = one.operand(at);
      const Id y = other.operand(at);
      const bool same = at == 0 && traits.takes_image ? images({module_, x}, {module_, y}, depth)
                        : one.by_component
                            ? type_of(x).width == type_of(y).width &&
                                  parts(component(x, a.index), component(y, b.index), depth)
                            : wholes(x, y, depth);
      if (!same) return false;
    }
    return origins_.agree_in(traits.dependence, a.value, b.value) && round_alike(first, second);
  }

  bool start_alike(ValuePart a, ValuePart b) const {
    a = origins_.of(a);
    b = origins_.of(b);
    if (a == b) return true;
    const Instruction first = module_.definition(a.value);
    const Instruction second = module_.definition(b.value);
    if (operation_key(first) != operation_key(second)) return false;
    return (!is_constant_declaration(first) && !is_constant_declaration(second)) ||
           origins_.constant(a) == origins_.constant(b);
  }

  [[gnu::noinline]] bool round_alike(Instruction a, Instruction b) const {
    const auto rounding = [&](Instruction each) {
      return std::tuple(is_precise(each),
                        bool(module_.decoration(each.id(), spv::DecorationRelaxedPrecision)),
                        module_.decoration_value(each.id(), spv::DecorationFPRoundingMode));
    };
    return rounding(a) == rounding(b);
  }

  ValuePart component(Id value, Word index) const {
    return {value, type_of(value).size == 1 ? 0 : index};
  }

  [[gnu::noinline]] bool wholes(Id a, Id b, int depth) {
    const FlatType type = type_of(a);
    if (type.size == 0 || type != type_of(b)) return a == b;
    for (Word index = 0; index < type.size; ++index) {
      if (!parts({a, index}, {b, index}, depth)) return false;
    }
    return true;
  }

  bool loads(Instruction a, Word a_index, Instruction b, Word b_index, int depth) {
    // A vector's component may be picked by the pointer or from the result.
    const bool is_mixed = a.type() != b.type() && a.type().is_vector() != b.type().is_vector();
    if (is_mixed && a.type().is_vector()) {
      std::swap(a, b);
      std::swap(a_index, b_index);
    }
    if (!is_mixed && a_index != b_index) return false;
    const LoadedPlace first(a);
    const LoadedPlace second(b);
    if (first.root != second.root) return false;
    const std::size_t extra = is_mixed ? 1 : 0;
    if (first.count != second.count + extra) return false;
    if (is_mixed && origins_.constant(origins_.of({first.indices[0]})) != b_index) return false;
    for (const Instruction load : {a, b}) {
      constexpr Word kObserves =
          Word{spv::MemoryAccessVolatileMask} | spv::MemoryAccessMakePointerVisibleMask;
      if (load.size() > 4 && (load.word(4) & kObserves) != 0) return false;
    }
    const Dependence dependence = dependence_of_loads(first.root);
    if (dependence == Dependence::None || !origins_.agree_in(dependence, a.id(), b.id())) {
      return false;
    }
    for (std::size_t at = 0; at < second.count; ++at) {
      if (!parts({first.indices[at + extra]}, {second.indices[at]}, depth)) return false;
    }
    return true;
  }

  const ValueOrigins& origins_;
  Module& module_;
  int steps_left_ = 128;
};

}  // namespace

bool are_equal(const ValueOrigins& origins, ValuePart a, ValuePart b) {
  return ValueComparison(origins).parts(a, b, 0);
}

bool are_equal_images(const ValueOrigins& origins, Id a, Id b) {
  return ValueComparison(origins).images({origins.module(), a}, {origins.module(), b}, 0);
}

std::optional<BuiltinPart> builtin_read_by(const ValueOrigins& origins, ValuePart origin) {
  Module& module = origins.module();
  const Instruction read = module.definition(origin.value);
  if (read.op() == spv::OpIsHelperInvocationEXT) return BuiltinPart{spv::BuiltInHelperInvocation};
  if (read.op() != spv::OpLoad) return std::nullopt;
  const LoadedPlace place(read);
  if (place.root.op() != spv::OpVariable || place.root.word(3) != spv::StorageClassInput ||
      place.count > 1) {
    return std::nullopt;
  }
  const auto builtin = module.decoration_value(place.root.id(), spv::DecorationBuiltIn);
  const auto index =
      place.count == 0 ? origin.index : origins.constant(origins.of({place.indices[0]}));
  if (!builtin || !index) return std::nullopt;
  return BuiltinPart{*builtin, static_cast<Word>(*index)};
}

}  // namespace shadermend
