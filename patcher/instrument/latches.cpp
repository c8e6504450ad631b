#include "instrument/latches.hpp"

namespace shadermend {
namespace {

// The bits of `x` as 32-bit floats or integers.
Value as_words(Builder& b, Value x) {
  const Type type = x.type();
  const Type words = b.module().uint_type(type.components());
  if (type.width() == 32) return b.bitcast(x, words);
  if (type.is_float()) {
    return b.bitcast(b.op(spv::OpFConvert, b.module().float_type(type.components()), {x}), words);
  }
  return b.op(type.is_signed() ? spv::OpSConvert : spv::OpUConvert, words, {x});
}

}  // namespace

Value Latches::add_variable(Type type) {
  return variables_.emplace_back(
      module_.add_variable(spv::StorageClassPrivate, type, module_.null(type)));
}

void Latches::add_fault(Builder& b, Fault fault, Id site, Value condition,
                        const std::vector<Value>& operands) {
  Value& variable = by_fault_.at(static_cast<std::size_t>(fault));
  if (!variable) variable = faults_.emplace_back(add_variable(module_.uint_type(4)));
  latch(b, variable, Keep::First, Tag::of(fault, site), condition, operands);
}

void Latches::add_operands(Builder& b, Fault fault, Id site, Value condition,
                           const std::vector<Value>& operands) {
  Value& variable = shared_.at(fault == Fault::InvalidArithmetic
                                   ? kDomainLatches + arithmetic_sites_++ % kArithmeticLatches
                                   : domain_sites_++ % kDomainLatches);
  if (!variable) variable = operands_.emplace_back(add_variable(module_.uint_type(4)));
  latch(b, variable, Keep::Last, Tag::of(fault, site), condition, operands);
}

void Latches::add_nans(Builder& b, Value tags, Sink sink) {
  const Type four = module_.uint_type(4);
  if (!nans_) nans_ = add_variable(four);
  tags = b.logical_or(tags, static_cast<Word>(sink));
  const Word components = tags.type().components();
  if (components == 1) {
    // Scalars take turns, so that up to four stores in a row are each reported.
    tags = b.insert(module_.null(four), scalar_sinks_++ % 4, tags);
  } else if (components < 4) {
    tags = b.construct(four, {tags, module_.null(module_.uint_type(4 - components))});
  }
  b.store(nans_, b.glsl(GLSLstd450UMax, four, {b.load(nans_), tags}));
}

// A call, since the same few lines at every site would make a large module five times as long.
void Latches::latch(Builder& b, Value variable, Keep keep, Tag tag, Value condition,
                    const std::vector<Value>& operands) {
  const Word components = condition.type().components();
  Id& helper = helpers_[{variable.id(), components, static_cast<Word>(operands.size())}];
  if (helper == 0) helper = write_helper(variable, keep, components, operands.size());
  std::array<Word, 3 + kMaxOperands> words{helper, condition.id(), module_.uint(tag.word).id()};
  std::size_t count = 3;
  for (const Value operand : operands) {
    const Value bits = as_words(b, operand);
    const bool fits = components == 1 || operand.type().is_vector();
    words.at(count++) = (fits ? bits : b.fit(bits, module_.uint_type(components))).id();
  }
  b.op(spv::OpFunctionCall, module_.void_type(), Words(words).first(count));
}

Id Latches::write_helper(Value variable, Keep keep, Word components, std::size_t operands) {
  std::vector<Type> parameters{module_.bool_type(components), module_.uint_type()};
  parameters.insert(parameters.end(), operands, module_.uint_type(components));
  const auto body = [&](Builder& b, std::span<const Value> arguments) {
    Value kept = b.load(variable);
    for (Word index = 0; index < components; ++index) {
      Value is_due = b.component(arguments[0], index);
      if (keep == Keep::First) is_due = b.logical_and(is_due, b.equal(b.extract(kept, 0), 0));
      Value fresh = b.insert(kept, 0, arguments[1]);
      for (Word at = 0; at < operands; ++at) {
        fresh = b.insert(fresh, 1 + at, b.component(arguments[2 + at], index));
      }
      kept = b.select(is_due, fresh, kept);
    }
    b.store(variable, kept);
    return Value();
  };
  return Builder::function(module_.void_type(), parameters, body);
}

}  // namespace shadermend
