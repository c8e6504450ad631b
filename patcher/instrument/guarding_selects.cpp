#include "instrument/guarding_selects.hpp"

namespace shadermend {
namespace {

constexpr unsigned kMaxSteps = 8;

// Conversions, arithmetic and bit operations, each component by itself.
bool passes_components_on(spv::Op op) {
  return op == spv::OpCopyObject || (op >= spv::OpConvertFToU && op <= spv::OpFMod) ||
         (op >= spv::OpShiftRightLogical && op <= spv::OpNot);
}

}  // namespace

GuardingSelects::GuardingSelects(Module& module) {
  if (!module.summary().has(spv::OpSelect)) return;
  place_of_ = last_user_ = uses_ = IdMap(module.id_space());
  places_.reserve(module.summary().instructions);
  Word block = 0;
  for (const Instruction instruction : module.section(Section::Functions)) {
    if (instruction.op() == spv::OpLabel) ++block;
    if (module.is_debug_info(instruction)) continue;
    const auto at = static_cast<Word>(places_.size());
    places_.push_back({instruction, block});
    if (const Id id = instruction.id()) place_of_[id] = at;
    const Words words = instruction.words();
    instruction.for_each_id([&](std::size_t word) {
      last_user_[words[word]] = at;
      ++uses_[words[word]];
    });
  }
}

const GuardingSelects::Place* GuardingSelects::last_of(Id id, Word uses) const {
  return uses_.get(id) == uses ? &places_[last_user_.get(id)] : nullptr;
}

std::optional<GuardingSelects::Guard> GuardingSelects::guard_of(Instruction site) const {
  if (places_.empty()) return std::nullopt;
  const Word components = site.type().components();
  const Place* from = &places_[place_of_.get(site.id())];
  for (unsigned step = 0; step < kMaxSteps; ++step) {
    const Id value = from->instruction.id();
    const Place* user = last_of(value, 1);
    // Unoptimised code goes through a variable, which one store and one load use.
    if (user != nullptr && user->instruction.op() == spv::OpStore) {
      const Instruction variable = user->instruction.arg(0).definition();
      if (variable.op() != spv::OpVariable || variable.word(3) != spv::StorageClassFunction) break;
      user = last_of(variable.id(), 2);
    }
    if (user == nullptr || user <= from || user->block != from->block) break;
    const Instruction next = user->instruction;
    const spv::Op op = next.op();
    if (op != spv::OpSelect && op != spv::OpLoad && !passes_components_on(op)) break;
    if (next.type().components() != components) break;
    if (op == spv::OpSelect) return Guard{next, next.arg(1).id() == value};
    from = user;
  }
  return std::nullopt;
}

}  // namespace shadermend
