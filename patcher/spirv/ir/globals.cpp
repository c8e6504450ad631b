// Declares types, constants and global variables.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

constexpr std::uint64_t kMix = 0x9E3779B97F4A7C15;

// Structs, arrays and specialization constants are told apart by their decorations.
constexpr std::pair<spv::Op, spv::Op> kSharedRanges[]{{spv::OpTypeVoid, spv::OpTypeSampledImage},
                                                      {spv::OpTypePointer, spv::OpTypeFunction},
                                                      {spv::OpConstantTrue, spv::OpConstantNull}};

constexpr bool can_be_shared(spv::Op op) {
  bool is_shared = false;
  for (const auto& [first, last] : kSharedRanges) is_shared |= op >= first && op <= last;
  return is_shared;
}

// Beside its result, a declaration has this word, if it is that long, and those from word 3 on.
Word leading_word(const Word* declaration) {
  const bool is_constant = opcode_of(*declaration) >= spv::OpConstantTrue;
  const Word has_it = length_of(*declaration) > 2 ? 1 : 0;
  return declaration[has_it * (is_constant ? 1 : 2)];
}

bool declare_the_same(const Word* a, const Word* b) {
  if (a[0] != b[0] || leading_word(a) != leading_word(b)) return false;
  for (Word at = 3; at < length_of(*a); ++at) {
    if (a[at] != b[at]) return false;
  }
  return true;
}

// Their lengths are hard to predict, so up to four words take no branch.
std::uint32_t hash_of(const Word* declaration) {
  const Word length = length_of(*declaration);
  const Word last = declaration[(length - 1) * (length > 3 ? 1 : 0)];
  std::uint64_t hash = (std::uint64_t{leading_word(declaration)} << 32 | last) * kMix;
  for (Word at = 3; at + 1 < length; ++at) hash = (std::rotl(hash, 32) + declaration[at]) * kMix;
  return static_cast<std::uint32_t>(hash >> 40) + opcode_of(*declaration);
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

void Module::link_global(std::size_t link, std::uint32_t hash) {
  std::uint32_t& first = first_global_[hash & (first_global_.size() - 1)];
  global_links_[link].next = std::exchange(first, static_cast<std::uint32_t>(link));
}

[[gnu::flatten]] void Module::index_globals() {
  const std::size_t expected = std::max<std::size_t>(original_globals_, 2 * global_links_.size());
  first_global_.clear();
  first_global_.resize(std::bit_ceil(expected + 32));
  global_links_.reserve(first_global_.size());
  global_links_.resize(1);
  OpcodeFilter shared;
  for (const auto& [first, last] : kSharedRanges) shared.add(first, last);
  for_each(Section::Globals, shared, [&](Instruction global) {
    global_links_.push_back({global.node_, 0});
  });
  // Backwards, so that of two alike the first is found: it is the one that any other may use.
  for (std::size_t link = global_links_.size(); --link != 0;) {
    link_global(link, hash_of(nodes_.words(global_links_[link].node)));
  }
}

[[gnu::flatten]] Id Module::intern(spv::Op op, Id type, Words operands) {
  const std::size_t result_at = grammar::layout_of(op).result_at;
  Word* const words = start_instruction(op, result_at + operands.size());
  words[1] = type;
  for (std::size_t at = 0; at < operands.size(); ++at) words[result_at + 1 + at] = operands[at];
  const bool is_shared = can_be_shared(op);
  const std::uint32_t hash = is_shared ? hash_of(words) : 0;
  if (is_shared) {
    if (global_links_.size() >= first_global_.size()) index_globals();
    for (std::uint32_t link = first_global_[hash & (first_global_.size() - 1)]; link != 0;
         link = global_links_[link].next) {
      const Word* const known = nodes_.words(global_links_[link].node);
      if (!declare_the_same(known, words)) continue;
      free_ = {words, free_.data() + free_.size()};
      return known[result_at];
    }
  }
  words[result_at] = fresh_id();
  const Instruction added = insert_before(end_of(Section::Globals), words);
  if (is_shared) {
    global_links_.push_back({added.node_, 0});
    link_global(global_links_.size() - 1, hash);
  }
  return words[result_at];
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

[[gnu::flatten]] Type Module::type(spv::Op op, std::initializer_list<Word> operands) {
  const Words words(operands);
  if (words.size() > 2 || !can_be_shared(op)) return type(op, words);
  // Above every id, which is the kind of a constant.
  const Word kind = static_cast<Word>(words.size() + 1) << 24 | op;
  const std::uint64_t value = words.empty() ? 0 : std::uint64_t{words.front()} << 32 | words.back();
  return {*this, remembered(kind, value, [&] { return intern(op, 0, words); })};
}

[[gnu::flatten]] Type Module::vector(Type scalar, Word components) {
  return components == 1 ? scalar : type(spv::OpTypeVector, {scalar.id(), components});
}

[[gnu::flatten]] Type Module::pointer(spv::StorageClass storage, Type pointee) {
  return type(spv::OpTypePointer, {static_cast<Word>(storage), pointee.id()});
}

Value Module::constant(spv::Op op, Type type, Words operands) {
  return {*this, intern(op, type.id(), operands)};
}

Value Module::composite(Type type, std::initializer_list<Value> parts) {
  std::array<Word, kMaxComponents> ids;
  std::size_t count = 0;
  for (const Value part : parts) ids.at(count++) = part.id();
  return constant(spv::OpConstantComposite, type, Words(ids).first(count));
}

[[gnu::flatten]] Value Module::bits(Type type, std::uint64_t bits) {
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
  move_before({this, nodes_.next(base.node_)}, moved);
}

}  // namespace shadermend
