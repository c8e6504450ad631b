// Declares types, constants and global variables.
#include <algorithm>
#include <bit>
#include <cmath>

#include "spirv/module.hpp"

namespace shadermend {
namespace {

constexpr std::uint64_t kMix = 0x9E3779B97F4A7C15;

// Structs, arrays and specialization constants are told apart by their decorations.
bool can_be_shared(spv::Op op) {
  return (op >= spv::OpTypeVoid && op <= spv::OpTypeSampledImage) || op == spv::OpTypePointer ||
         op == spv::OpTypeFunction ||
         (op >= spv::OpConstantTrue && op <= spv::OpConstantComposite) || op == spv::OpConstantNull;
}

bool is_constant(spv::Op op) { return grammar::layout_of(op).result_at == 2; }

bool declares(const Word* words, spv::Op op, Id type, Words operands) {
  const std::size_t first_operand = type != 0 ? 3 : 2;
  return words[0] == (static_cast<Word>(first_operand + operands.size()) << 16 | op) &&
         (type == 0 || words[1] == type) &&
         std::mismatch(operands.begin(), operands.end(), words + first_operand).first ==
             operands.end();
}

// Rounds to nearest, ties to even.
std::uint64_t half_bits(double number) {
  const std::uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  if (std::isnan(number)) return 0x7E00;
  const double magnitude = std::abs(number);
  if (magnitude >= 65520) return sign | 0x7C00;
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  const double scaled = std::ldexp(magnitude, 10 - exponent);
  // Unlike rint, remainder does not depend on the application's rounding mode.
  const auto steps = static_cast<std::uint64_t>(scaled - std::remainder(scaled, 1.0));
  return sign | ((static_cast<std::uint64_t>(exponent + 14) << 10) + steps);
}

}  // namespace

std::uint32_t& Module::interned_slot(spv::Op op, Id type, Words operands) {
  std::uint64_t hash = (op + (std::uint64_t{type} << 16)) * kMix;
  for (const Word operand : operands) hash = (std::rotl(hash, 23) ^ operand) * kMix;
  const std::size_t mask = interned_.size() - 1;
  for (auto slot = static_cast<std::size_t>(hash >> 36);; ++slot) {
    std::uint32_t& node = interned_[slot & mask];
    if (node == 0 || declares(nodes_[node].words, op, type, operands)) return node;
  }
}

std::uint32_t Module::search_globals(spv::Op op, Id type, Words operands) {
  const OpcodeFilter filter{op};
  const std::uint32_t end = end_of(Section::Globals).node_;
  for (std::uint32_t node = end - 1; (node = next_node(node, end, filter)) != end;) {
    if (declares(nodes_[node].words, op, type, operands)) return node;
  }
  return 0;
}

void Module::index_globals() {
  interned_count_ = 0;
  for (const Instruction global : section(Section::Globals)) {
    interned_count_ += can_be_shared(global.op());
  }
  interned_.assign(std::bit_ceil(2 * interned_count_ + 128), 0);
  for (const Instruction global : section(Section::Globals)) {
    const spv::Op op = global.op();
    if (!can_be_shared(op)) continue;
    std::uint32_t& slot = interned_slot(op, is_constant(op) ? global.word(1) : 0, global.args());
    if (slot == 0) slot = global.node_;
  }
}

Id Module::intern(spv::Op op, Id type, Words operands) {
  std::uint32_t* slot = nullptr;
  if (can_be_shared(op) && searches_left_ != 0) {
    --searches_left_;
    if (const auto node = search_globals(op, type, operands)) return Instruction(this, node).id();
  } else if (can_be_shared(op)) {
    if (interned_count_ * 2 >= interned_.size()) index_globals();
    slot = &interned_slot(op, type, operands);
    if (*slot != 0) return Instruction(this, *slot).id();
  }
  const Id id = fresh_id();
  const std::size_t head = is_constant(op) ? 2 : 1;
  const std::span words(allocate(head + operands.size()), head + operands.size());
  words[0] = type;
  words[head - 1] = id;
  std::ranges::copy(operands, words.subspan(head).begin());
  const Instruction added = append(Section::Globals, op, words);
  if (slot) {
    *slot = added.node_;
    ++interned_count_;
  }
  return id;
}

template <class Declare>
Id Module::remembered(Word kind, std::uint64_t value, Declare declare) {
  const std::size_t slot = ((value + std::uint64_t{kind} * 0x10001) * kMix >> 59) % recent_.size();
  const Recent known = recent_[slot];
  if (known.kind == kind && known.value == value && definitions_.get(known.id) != 0)
    return known.id;
  const Id id = declare();
  recent_[slot] = {value, kind, id};
  return id;
}

Type Module::type(spv::Op op, Words operands) { return {*this, intern(op, 0, operands)}; }

Type Module::type(spv::Op op, std::initializer_list<Word> operands) {
  const Words words(operands);
  if (words.size() > 2 || !can_be_shared(op)) return type(op, words);
  // Above every id, which is the kind of a constant.
  const Word kind = static_cast<Word>(words.size() + 1) << 24 | op;
  const std::uint64_t value = words.empty() ? 0 : std::uint64_t{words.front()} << 32 | words.back();
  return {*this, remembered(kind, value, [&] { return intern(op, 0, words); })};
}

Type Module::vector(Type scalar, Word components) {
  return components == 1 ? scalar : type(spv::OpTypeVector, {scalar.id(), components});
}

Type Module::pointer(spv::StorageClass storage, Type pointee) {
  return type(spv::OpTypePointer, {static_cast<Word>(storage), pointee.id()});
}

Value Module::constant(spv::Op op, Type type, Words operands) {
  return {*this, intern(op, type.id(), operands)};
}

Value Module::composite(Type type, std::initializer_list<Value> parts) {
  std::vector<Word> ids;
  ids.reserve(parts.size());
  for (const Value part : parts) ids.push_back(part.id());
  return constant(spv::OpConstantComposite, type, ids);
}

Value Module::bits(Type type, std::uint64_t bits) {
  return {*this, remembered(type.id(), bits, [&] { return declare_bits(type, bits); })};
}

Id Module::declare_bits(Type type, std::uint64_t bits) {
  const Type scalar = type.scalar();
  Value component;
  if (scalar.op() == spv::OpTypeBool) {
    component = constant(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, scalar, {});
  } else {
    // A narrow signed literal is sign-extended to its word; any other is zero-extended.
    const Word unused = 64 - scalar.width();
    bits <<= unused;
    bits = scalar.is_signed() ? static_cast<std::int64_t>(bits) >> unused : bits >> unused;
    const std::array words{static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
    component = constant(spv::OpConstant, scalar, Words(words).first(unused == 0 ? 2 : 1));
  }
  if (scalar == type) return component.id();
  std::array<Word, kMaxComponents> parts;
  parts.fill(component.id());
  return constant(spv::OpConstantComposite, type, Words(parts).first(type.components())).id();
}

Value Module::real(Type type, double number) {
  if (!type.is_float()) throw Malformed("type " + std::to_string(type.id()) + " is not a float");
  switch (type.width()) {
    case 64: return bits(type, std::bit_cast<std::uint64_t>(number));
    case 32: return bits(type, std::bit_cast<Word>(static_cast<float>(number)));
    default: return bits(type, half_bits(number));
  }
}

Value Module::add_variable(spv::StorageClass storage, Type pointee, Value initializer) {
  const std::array words{pointer(storage, pointee).id(), fresh_id(), static_cast<Word>(storage),
                         initializer.id()};
  return append(Section::Globals, spv::OpVariable, Words(words).first(initializer ? 4 : 3)).value();
}

void Module::hoist(Id id) {
  const Instruction moved = definition(id);
  const Instruction base = definition(moved.word(moved.op() == spv::OpTypePointer ? 3 : 1));
  move_before({this, nodes_[base.node_].next}, moved);
}

}  // namespace shadermend
