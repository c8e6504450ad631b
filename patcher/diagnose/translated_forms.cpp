#include "diagnose/translated_forms.hpp"

#include "instrument/memory_access.hpp"

namespace shadermend::diagnose {
namespace {

constexpr unsigned kMaxMoves = 64;
// How far a store is looked for before its load, and exp2 after log2.
constexpr unsigned kMaxDistance = 512;

struct Component {
  Value value;
  Word index = 0;
};

// Which component of a scalar or vector variable a pointer's component `index` is.
std::optional<Word> component_behind(const AccessPath& path, Word index) {
  if (path.indices.empty()) return index;
  const auto constant = path.indices[0].constant();
  if (path.indices.size() > 1 || !constant) return std::nullopt;
  return static_cast<Word>(*constant);
}

Component last_stored(Instruction load, Word index) {
  const AccessPath from = access_path(load.arg(0));
  if (!is_local(storage_of(from.root))) return {};
  const Type type = from.root.type().pointee();
  const std::optional<Word> wanted = component_behind(from, index);
  if (!wanted || !(type.is_float() || type.is_integer())) return {};
  Instruction at = load;
  for (unsigned steps = 0; steps < kMaxDistance && at.op() != spv::OpLabel; ++steps) {
    at = at.previous();
    if (!at || at.op() == spv::OpFunctionCall) break;
    if (at.op() != spv::OpStore || root_of(at.arg(0)) != from.root) continue;
    const AccessPath to = access_path(at.arg(0));
    const std::optional<Word> stored = component_behind(to, *wanted);
    if (!stored) break;
    if (stored == wanted) return {at.arg(1), to.indices.empty() ? *wanted : 0};
  }
  return {};
}

// The component of these operands, laid end to end.
Component among(Instruction instruction, std::size_t operands, Word index) {
  for (std::size_t at = 0; at < operands; ++at) {
    const Word count = instruction.arg(at).type().components();
    if (index < count) return {instruction.arg(at), index};
    index -= count;
  }
  return {};
}

// Nothing if the instruction does not just move it.
Component moved_from(Instruction move, Word index) {
  switch (move.op()) {
    case spv::OpCopyObject:
    case spv::OpBitcast:
    case spv::OpFNegate: return {move.arg(0), index};
    case spv::OpLoad: return last_stored(move, index);
    case spv::OpVectorShuffle: return among(move, 2, move.word(5 + index));
    case spv::OpCompositeConstruct: return among(move, move.arg_count(), index);
    case spv::OpCompositeExtract:
      return move.arg(0).type().is_vector() ? Component{move.arg(0), move.word(4)} : Component();
    case spv::OpCompositeInsert:
      return move.word(5) == index ? Component{move.arg(0), 0} : Component{move.arg(1), index};
    default: return {};
  }
}

Component source_of(Component component) {
  for (unsigned moves = 0; moves < kMaxMoves; ++moves) {
    const Component source = moved_from(component.value.definition(), component.index);
    if (!source.value) break;
    component = source;
  }
  return component;
}

Instruction producer_of(Component component) { return source_of(component).value.definition(); }

bool has_component_from(Value value, Callback<bool(Instruction)> test) {
  for (Word index = 0; index < value.type().components(); ++index) {
    if (test(producer_of(Component{value, index}))) return true;
  }
  return false;
}

// dot(v, v), or its terms one by one, as in scalar code.
bool is_sum_of_squares(Value value, unsigned terms) {
  const Instruction sum = diagnose::producer_of(value);
  if (!sum || terms == 0) return false;
  const auto is_square = [&] {
    const Component x = source_of({sum.arg(0), 0});
    const Component y = source_of({sum.arg(1), 0});
    if (x.index != y.index) return false;
    if (x.value == y.value) return true;
    // Unoptimised code loads an input twice.
    const Instruction first = x.value.definition();
    const Instruction second = y.value.definition();
    return first.op() == spv::OpLoad && second.op() == spv::OpLoad && first.arg(0) == second.arg(0);
  };
  if (sum.glsl() == GLSLstd450Fma) return is_square() && is_sum_of_squares(sum.arg(2), terms - 1);
  if (sum.op() == spv::OpFAdd) {
    return is_sum_of_squares(sum.arg(0), terms - 1) && is_sum_of_squares(sum.arg(1), terms - 1);
  }
  return sum.op() == spv::OpDot || (sum.op() == spv::OpFMul && is_square());
}

}  // namespace

Instruction producer_of(Value value) {
  const Instruction first = producer_of(Component{value, 0});
  const auto is_other = [&](Instruction producer) { return producer != first; };
  return has_component_from(value, is_other) ? Instruction() : first;
}

bool is_part_of_pow(Instruction log) {
  const auto is_log = [&](Instruction producer) { return producer == log; };
  const auto scales_log = [&](Instruction product) {
    return (product.op() == spv::OpFMul || product.op() == spv::OpVectorTimesScalar) &&
           (has_component_from(product.arg(0), is_log) ||
            has_component_from(product.arg(1), is_log));
  };
  const GLSLstd450 inverse = log.glsl() == GLSLstd450Log ? GLSLstd450Exp : GLSLstd450Exp2;
  Instruction at = log;
  for (unsigned steps = 0; steps < kMaxDistance && at && at.op() != spv::OpLabel; ++steps) {
    if (at.glsl() == inverse && has_component_from(at.arg(0), scales_log)) return true;
    at = at.next();
  }
  return false;
}

bool is_sum_of_exponentials(Value value) {
  const auto is_exponential = [](Value term) {
    const Instruction producer = producer_of(term);
    return producer && (producer.glsl() == GLSLstd450Exp || producer.glsl() == GLSLstd450Exp2);
  };
  const Instruction sum = producer_of(value);
  if (!sum || (sum.op() != spv::OpFAdd && sum.op() != spv::OpFSub)) return is_exponential(value);
  const auto is_term = [&](Value term) { return is_exponential(term) || term.constant(0); };
  return is_term(sum.arg(0)) && is_term(sum.arg(1));
}

bool is_length(Instruction producer) {
  if (!producer) return false;
  if (producer.glsl() == GLSLstd450Length) return true;
  if (producer.glsl() != GLSLstd450Sqrt && producer.glsl() != GLSLstd450InverseSqrt) return false;
  return is_sum_of_squares(producer.arg(0), 4);
}

}  // namespace shadermend::diagnose
