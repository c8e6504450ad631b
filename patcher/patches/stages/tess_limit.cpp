// The levels are shared by a patch's invocations, so they are capped where they are stored.
#include <bit>

#include "pass/pass.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

// A NaN culls the patch and must stay, and drivers turn a float compare and select into a min,
// which loses it. As bits, the levels to cap are one range: from just above `max` to infinity.
constexpr Word kInfinity = 0x7F800000;
Word first_too_high(double max) { return std::bit_cast<Word>(static_cast<float>(max)) + 1; }

bool is_too_high(std::uint64_t bits, double max) {
  return bits >= first_too_high(max) && bits <= kInfinity;
}

Value capped(Builder& b, Value level, double max) {
  const Type type = level.type();
  if (type.width() != 32) throw Malformed("a tessellation level is not a 32-bit float");
  if (const auto bits = level.constant()) {
    return is_too_high(*bits, max) ? b.module().real(type, max) : level;
  }
  const Word first = first_too_high(max);
  const Value offset = b.sub(b.to_unsigned(level), first);
  return b.select(b.compare(spv::OpULessThanEqual, offset, kInfinity - first), max, level);
}

Value all_capped(Builder& b, Value levels, double max) {
  constexpr Word kMostLevels = 4;
  if (levels.type().is_float()) return capped(b, levels, max);
  const Word length = levels.type().length().value_or(0);
  if (levels.type().op() != spv::OpTypeArray || length == 0 || length > kMostLevels) {
    Pass::decline("the tessellation levels are stored as part of something larger");
  }
  std::vector<Value> parts;
  for (Word at = 0; at < length; ++at) parts.push_back(capped(b, b.extract(levels, at), max));
  return b.construct(levels.type(), parts);
}

// A copy of a composite constant with other parts, declared before `user`.
Value with_parts(Value composite, const std::vector<Word>& parts, Instruction user) {
  Module& module = user.module();
  std::vector<Word> words{composite.type().id(), module.fresh_id()};
  words.insert(words.end(), parts.begin(), parts.end());
  return module.insert_before(user, spv::OpConstantComposite, words).value();
}

// None for a null constant.
std::vector<Word> parts_of_constant(Value constant) {
  const Instruction definition = constant.definition();
  if (definition.op() == spv::OpConstantNull) return {};
  if (definition.op() != spv::OpConstantComposite) {
    Pass::decline("the tessellation levels start from specialization constants");
  }
  return {definition.args().begin(), definition.args().end()};
}

// Returns whether a level was too high.
bool cap_initializer(const BuiltinPlace& place, double max) {
  Module& module = place.variable.module();
  const Instruction variable = place.variable.definition();
  const Value whole = variable.arg(1);
  const bool is_member = place.member != Module::kNoMember;
  if (whole.definition().op() == spv::OpConstantNull) return false;
  const Value levels = is_member ? whole.definition().arg(place.member) : whole;
  std::vector<Word> parts = parts_of_constant(levels);
  bool changed = false;
  for (Word& part : parts) {
    const Value level(module, part);
    if (!is_too_high(level.constant().value_or(0), max)) continue;
    part = module.real(level.type(), max).id();
    module.hoist(part);
    changed = true;
  }
  if (!changed) return false;
  Value initial = with_parts(levels, parts, variable);
  if (is_member) {
    parts = parts_of_constant(whole);
    parts.at(place.member) = initial.id();
    initial = with_parts(whole, parts, variable);
  }
  variable.set_arg(1, initial);
  return true;
}

void run(Pass& pass) {
  Module& module = pass.module();
  const double max = pass.options().real("max");
  const VariableUses uses(module, {spv::StorageClassOutput});
  IdMap seen(module.id_space());
  for (const EntryPoint& entry : entry_points(module, {Stage::TessControl})) {
    Word bit = 1;
    for (const spv::BuiltIn builtin : {spv::BuiltInTessLevelOuter, spv::BuiltInTessLevelInner}) {
      bit <<= 1;
      const auto place = find_builtin(entry, spv::StorageClassOutput, builtin);
      if (!place || (seen.get(place->variable.id()) & bit) != 0) continue;
      seen[place->variable.id()] |= bit;
      if (has_initializer(place->variable)) pass.count(cap_initializer(*place, max));
      for (const VariableUse& use : uses.all()) {
        if (!use.may_write() || !touches(use, *place)) continue;
        if (use.kind != VariableUse::Kind::Store) {
          Pass::decline("a pointer to a tessellation level is passed on");
        }
        change_stored(use, [&](Builder& b, Value levels) {
          const Value changed = all_capped(b, levels, max);
          pass.count(changed != levels);
          return changed;
        });
      }
    }
  }
}

}  // namespace

extern constexpr Patch tess_limit{
    .name = "tess-limit",
    .group = Group::Stages,
    .summary = "Caps tessellation levels.",
    .mends =
        "Frames are very slow, or the device is lost, because hair, water or terrain is "
        "tessellated far finer than the pixels can show.",
    .cost =
        "Each store of a computed level gains four instructions. A shader that reads a level back "
        "gets the capped value.",
    .declines =
        "It leaves a level that is NaN, zero or negative, so that it still culls its primitive. "
        "It declines if a level is written through a pointer that it cannot follow.",
    .options = {{.name = "max",
                 .type = OptionType::Real,
                 .summary = "The highest level.",
                 .fallback = "16",
                 .min = 1,
                 .max = 64}},
    .stages = {Stage::TessControl},
    .triggers = {spv::BuiltInTessLevelOuter, spv::BuiltInTessLevelInner},
    .run = run,
};

}  // namespace shadermend::patches
