// The levels are shared by a patch's invocations, so they are capped where they are stored.
#include <bit>

#include "pass/pass.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

// A NaN culls the patch and must stay, and drivers turn a float compare and select into a min,
// which loses it. As bits, the levels to cap are one range: from just above `max` to infinity.
Value capped(Builder& b, Value level, double max) {
  constexpr Word kInfinity = 0x7F800000;
  const Word first = std::bit_cast<Word>(static_cast<float>(max)) + 1;
  const Word span = kInfinity - first;
  const Type type = level.type();
  if (type.width() != 32) throw Malformed("a tessellation level is not a 32-bit float");
  if (const auto bits = level.constant()) {
    return static_cast<Word>(*bits - first) <= span ? b.module().real(type, max) : level;
  }
  const Value offset = b.sub(b.to_unsigned(level), first);
  return b.select(b.compare(spv::OpULessThanEqual, offset, span), max, level);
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
      if (has_initializer(place->variable) &&
          place->variable.definition().arg(1).definition().op() != spv::OpConstantNull) {
        pass.remark("the levels' initial values are not capped");
      }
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
        "Very slow frames, or a lost device, because hair, water or terrain is tessellated far "
        "finer than the pixels can show.",
    .cost =
        "Four instructions at each store of a computed level. The shader reads back capped levels.",
    .declines =
        "A level that is NaN, zero or negative stays, and still culls its patch. It declines "
        "where a level is written through a pointer that it cannot follow.",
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
