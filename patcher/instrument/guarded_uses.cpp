#include "instrument/guarded_uses.hpp"

#include <algorithm>
#include <utility>

namespace shadermend {
namespace {

constexpr unsigned kMaxSteps = 24;
// Each gets a check of its own.
constexpr std::size_t kMaxUses = 4;

// Conversions, arithmetic and bit operations, each component by itself.
bool passes_components_on(Instruction user) {
  const spv::Op op = user.op();
  const GLSLstd450 function = user.glsl();
  return op == spv::OpCopyObject || op == spv::OpVectorTimesScalar ||
         (op >= spv::OpConvertFToU && op <= spv::OpFConvert) ||
         (op >= spv::OpBitcast && op <= spv::OpFMod) ||
         (op >= spv::OpShiftRightLogical && op <= spv::OpNot) ||
         (function >= GLSLstd450Round && function <= GLSLstd450InverseSqrt) ||
         (function >= GLSLstd450FMin && function <= GLSLstd450Fma) ||
         (function >= GLSLstd450NMin && function <= GLSLstd450NClamp);
}

}  // namespace

GuardedUses::GuardedUses(Module& module)
    : module_(module), place_of_(module.id_space()), first_link_(module.id_space()) {
  places_.reserve(module.summary().instructions);
  links_.reserve(module.summary().instructions);
  Id label = 0;
  for (const Instruction instruction : module.section(Section::Functions)) {
    if (instruction.op() == spv::OpLabel) label = instruction.id();
    if (module.is_debug_info(instruction)) continue;
    const auto at = static_cast<Word>(places_.size());
    places_.push_back({instruction, label});
    const Words words = instruction.words();
    const bool looks_ahead = instruction.op() == spv::OpPhi;
    instruction.for_each_id([&](std::size_t word) {
      if (!looks_ahead && place_of_.get(words[word]) == 0) return;
      const auto link = static_cast<Word>(links_.size());
      links_.push_back({at, std::exchange(first_link_[words[word]], link)});
    });
    if (const Id id = instruction.id()) place_of_[id] = at;
  }
}

const ControlFlow& GuardedUses::flow() {
  if (!flow_) flow_.emplace(module_);
  return *flow_;
}

std::vector<Value> GuardedUses::loads_of(Word store) {
  const Place& from = places_[store];
  const Instruction variable = from.instruction.arg(0).definition();
  if (variable.op() != spv::OpVariable || variable.word(3) != spv::StorageClassFunction) return {};
  std::vector<Word> loads;
  for (Word link = first_link_.get(variable.id()); link != 0; link = links_[link].next) {
    const Word user = links_[link].user;
    if (user == store) continue;
    if (user < store || places_[user].instruction.op() != spv::OpLoad) return {};
    if (loads.size() == kMaxSteps) return {};
    loads.push_back(user);
  }
  std::vector<Value> values;
  for (const Word load : loads) {
    const Place& to = places_[load];
    if (to.label != from.label &&
        !flow().dominates(flow().block_of(from.label), flow().block_of(to.label))) {
      return {};
    }
    values.push_back(to.instruction.value());
  }
  return values;
}

bool GuardedUses::add_use(const Place& place, Search& search) {
  if (place.label == search.label && search.guards.empty()) return false;
  search.uses.push_back({place.instruction, search.guards});
  return search.uses.size() <= kMaxUses;
}

// The value is used by the branch that brings it.
bool GuardedUses::follow_phi(Value value, const Place& phi, Search& search) {
  for (std::size_t at = 0; at + 1 < phi.instruction.arg_count(); at += 2) {
    if (phi.instruction.arg(at) != value) continue;
    const Id label = phi.instruction.arg(at + 1).id();
    const Block& from = flow()[flow().block_of(label)];
    if (!from.reachable) return false;
    const Instruction branch = from.terminator;
    const bool forks = branch.op() == spv::OpBranchConditional && branch.word(2) != branch.word(3);
    if (forks) search.guards.push_back({branch.arg(0), branch.word(2) == phi.label});
    if (!add_use({branch, label}, search)) return false;
    if (forks) search.guards.pop_back();
  }
  return true;
}

bool GuardedUses::follow_user(Value value, Word user, Search& search) {
  const Place& place = places_[user];
  const Instruction next = place.instruction;
  if (next.op() == spv::OpPhi) return follow_phi(value, place, search);
  if (next.op() == spv::OpStore) {
    const std::vector<Value> loads = loads_of(user);
    if (loads.empty()) return add_use(place, search);
    return std::ranges::all_of(loads, [&](Value load) { return follow(load, search); });
  }
  const bool is_select = next.op() == spv::OpSelect;
  if (!(is_select || passes_components_on(next)) ||
      next.type().components() != value.type().components()) {
    return add_use(place, search);
  }
  if (!is_select || next.arg(1) == next.arg(2)) return follow(next.value(), search);
  search.guards.push_back({next.arg(0), next.arg(1) == value});
  // What lies beyond this select can only narrow its use, so it need not be followed to its end.
  const std::size_t uses = search.uses.size();
  const std::size_t guards = search.guards.size();
  bool is_known = follow(next.value(), search);
  if (!is_known) {
    search.uses.resize(uses);
    search.guards.resize(guards);
    is_known = add_use(place, search);
  }
  search.guards.pop_back();
  return is_known;
}

bool GuardedUses::follow(Value value, Search& search) {
  for (Word link = first_link_.get(value.id()); link != 0; link = links_[link].next) {
    if (++search.steps > kMaxSteps || !follow_user(value, links_[link].user, search)) return false;
  }
  return true;
}

std::vector<GuardedUses::Use> GuardedUses::of(Instruction site) {
  Search search;
  search.label = places_[place_of_.get(site.id())].label;
  if (follow(site.value(), search) && !search.uses.empty()) return std::move(search.uses);
  return {{site, {}}};
}

}  // namespace shadermend
