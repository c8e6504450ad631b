#include "spirv/edit/output_parts.hpp"

#include <algorithm>

namespace shadermend {
namespace {

constexpr Word kMaxLocations = 32;

void check_count(std::size_t parts) {
  if (parts <= kMaxOutputParts) return;
  throw Declined("it has more outputs than the limit of " + std::to_string(kMaxOutputParts));
}

bool is_composite(Type type) {
  const spv::Op op = type.op();
  return op == spv::OpTypeArray || op == spv::OpTypeStruct || op == spv::OpTypeMatrix;
}

Value pointer_to(Builder& b, const OutputPart& part) {
  Module& module = b.module();
  Value pointer = part.variable;
  for (const Word step : part.path) {
    const Type type = pointer.type().pointee();
    Value index = module.uint(step);
    if (!type.length()) {
      const Value length = type.definition().arg(1);
      index = b.select(b.compare(spv::OpUGreaterThan, length, step), index, 0);
    }
    pointer = b.access(pointer, index);
  }
  return pointer;
}

Value convert(Builder& b, Value value, Type type) {
  if (value.type() == type) return value;
  const spv::Op for_integers = type.is_signed() ? spv::OpSConvert : spv::OpUConvert;
  return b.op(type.is_float() ? spv::OpFConvert : for_integers, type, {value});
}

bool may_write(const VariableUse& use, const OutputPart& part) {
  if (!use.may_write() || use.variable != part.variable) return false;
  const auto levels = std::min<std::size_t>({use.depth, use.path.size(), part.path.size()});
  for (Word level = 0; level < levels; ++level) {
    if (use.index(level).constant().value_or(part.path[level]) != part.path[level]) return false;
  }
  return true;
}

}  // namespace

SmallVector<Value> outputs_of(const EntryPoint& entry) {
  SmallVector<Value> outputs;
  for (const Id id : entry.interface()) {
    const Instruction variable = entry.module().definition(id);
    if (variable.op() != spv::OpVariable || variable.word(3) != spv::StorageClassOutput) continue;
    outputs.push_back(variable.value());
    check_count(outputs.size());
  }
  return outputs;
}

Type OutputPart::wide_type() const {
  if (type.is_bool() || type.width() >= 32) return type;
  Module& module = type.module();
  return type.with_scalar(type.is_float() ? module.float_type()
                                          : module.integer_type(32, type.is_signed()));
}

Value OutputPart::load(Builder& b) const {
  const Value stored = b.load(pointer_to(b, *this));
  return convert(b, stored, wide_type());
}

void OutputPart::store(Builder& b, Value wide) const {
  const Value narrow = convert(b, wide, type);
  b.store(pointer_to(b, *this), narrow);
}

std::vector<OutputPart> parts_of(Value variable) {
  Module& module = variable.module();
  const auto decorated = [&](spv::Decoration kind) {
    return module.decoration_value(variable.id(), kind).value_or(0);
  };
  Word location = decorated(spv::DecorationLocation);
  std::vector<OutputPart> pending{{.variable = variable,
                                   .type = variable.type().pointee(),
                                   .location = location,
                                   .component = decorated(spv::DecorationComponent)}};
  if (!is_composite(pending[0].type)) return pending;
  std::vector<OutputPart> parts;
  for (std::size_t met = 1; !pending.empty();) {
    OutputPart part = std::move(pending.back());
    pending.pop_back();
    if (!is_composite(part.type)) {
      part.location = location++;
      parts.push_back(std::move(part));
      continue;
    }
    for (Word index = part.type.length().value_or(kMaxLocations); index-- > 0;) {
      check_count(++met);
      OutputPart& inner = pending.emplace_back(part);
      inner.type = part.type.element(index);
      inner.path.push_back(index);
    }
  }
  return parts;
}

std::vector<OutputPart> color_outputs(const EntryPoint& entry) {
  std::vector<OutputPart> colors;
  for (const Value output : outputs_of(entry)) {
    if (!entry.module().decoration(output.id(), spv::DecorationLocation)) continue;
    for (OutputPart& part : parts_of(output)) {
      if (part.type.is_float()) colors.push_back(std::move(part));
    }
    check_count(colors.size());
  }
  return colors;
}

std::vector<OutputPart> written_colors(const EntryPoint& entry, const VariableUses& uses) {
  const std::vector<VariableUse> own = uses.by(entry);
  std::vector<OutputPart> colors = color_outputs(entry);
  std::erase_if(colors, [&](const OutputPart& part) {
    const auto writes = [&](const VariableUse& use) { return may_write(use, part); };
    return !has_initializer(part.variable) && std::ranges::none_of(own, writes);
  });
  return colors;
}

Value color_for(const OutputPart& part, const std::array<double, 4>& color) {
  const Type type = part.wide_type();
  Module& module = type.module();
  std::array<Word, kMaxComponents> channels{};
  const Word count = type.components();
  for (Word index = 0; index < count; ++index) {
    channels[index] = module.real(type.scalar(), color[(part.component + index) % 4]).id();
  }
  return type.is_vector()
             ? module.constant(spv::OpConstantComposite, type, Words(channels).first(count))
             : Value(module, channels[0]);
}

}  // namespace shadermend
