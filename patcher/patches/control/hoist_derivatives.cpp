// A derivative needs the whole quad. Where its operand can be had before the flow diverges, it can
// be taken there.
#include <map>

#include "pass/pass.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/analysis/uniformity.hpp"
#include "spirv/edit/early_values.hpp"

namespace shadermend::patches {
namespace {

class Hoister {
 public:
  explicit Hoister(Module& module)
      : module_(module), flow_(module), uniformity_(flow_, UniformScope::Quad), values_(flow_) {}

  bool is_divergent(Instruction derivative) const {
    return uniformity_.is_divergent_at(derivative);
  }

  bool can_hoist(Instruction derivative) {
    return !uniformity_.gave_up() && value_before({derivative}, false).has_value();
  }

  // For each derivative its result, in a value that is there where it stands.
  std::vector<Value> hoist(const std::vector<Instruction>& derivatives) {
    values_.renew_steps();
    std::vector<Value> hoisted;
    hoisted.reserve(derivatives.size());
    for (const Instruction derivative : derivatives) {
      const std::optional<Value> value = value_before({derivative}, true);
      if (!value) Pass::decline("its derivatives take too long to follow");
      hoisted.push_back(*value);
    }
    // Only now, or each search would have to pass those of all the earlier ones.
    for (const auto& [call, variable, value] : handovers_) {
      Builder::before(call).store(variable, value);
    }
    list_new_variables();
    return hoisted;
  }

 private:
  using Place = EarlyValues::Place;
  static constexpr std::size_t kMaxCallDepth = 8;

  struct Handover {
    Instruction call;
    Value variable;
    Value value;
  };

  // The last instruction before which all the quad is together, on every way to `site` within its
  // function. Nothing if the function can start in divergent flow.
  std::optional<Place> last_uniform_place(Instruction site) {
    BlockIndex block = flow_.block_of(site.id());
    if (uniformity_.is_uniform_at(site)) return Place{site, block};
    for (; block != 0 && !uniformity_.is_uniform_at_start(block); block = flow_[block].dominator) {
      if (!values_.spend()) return std::nullopt;
    }
    if (block == 0) return std::nullopt;
    Instruction place = flow_[block].terminator;
    if (uniformity_.is_uniform_at_end(block)) return Place{place, block};
    while (place.op() != spv::OpFunctionCall || !uniformity_.is_uniform_at(place)) {
      place = place.previous();
      if (!place || !values_.spend()) return std::nullopt;
    }
    return Place{place, block};
  }

  const std::vector<Instruction>& calls_of(Id function) {
    if (!knows_calls_) {
      knows_calls_ = true;
      for (const Instruction call : module_.find({spv::OpFunctionCall})) {
        if (uniformity_.is_uniform_at(call) || uniformity_.is_divergent_at(call)) {
          calls_[call.word(3)].push_back(call);
        }
      }
    }
    return calls_[function];
  }

  // `path` has the calls that lead to the derivative, and then that. The result can be used before
  // its first instruction. Without `write`, it only tells whether that is possible.
  std::optional<Value> value_before(const std::vector<Instruction>& path, bool write) {
    const Instruction derivative = path.back();
    if (const std::optional<Place> place = last_uniform_place(path.front())) {
      if (!write) {
        return values_.can_compute(derivative.arg(0), path, *place) ? std::optional(Value())
                                                                    : std::nullopt;
      }
      const Value operand = values_.compute(derivative.arg(0), path, *place);
      return Builder::before(place->instruction).clone_op(derivative, {operand});
    }
    // Each caller passes the result in a variable.
    const auto& calls = calls_of(flow_[flow_.block_of(path.front().id())].function.id());
    if (calls.empty() || path.size() > kMaxCallDepth) return std::nullopt;
    const Value passed =
        write ? module_.add_variable(spv::StorageClassPrivate, derivative.type()) : Value();
    for (const Instruction call : calls) {
      std::vector<Instruction> longer{call};
      longer.insert(longer.end(), path.begin(), path.end());
      const std::optional<Value> value =
          values_.spend() ? value_before(longer, write) : std::nullopt;
      if (!value) return std::nullopt;
      if (write) handovers_.push_back({call, passed, *value});
    }
    return write ? Builder::before(path.front()).load(passed) : Value();
  }

  // Each entry point lists those that it uses, all at once.
  void list_new_variables() {
    if (handovers_.empty() || module_.version() < kVersion1_4) return;
    IdMap is_new(module_.id_space());
    for (const Handover& handover : handovers_) is_new[handover.variable.id()] = 1;
    const Usage usage(module_);
    for (const EntryPoint& entry : entry_points(module_)) {
      std::vector<Id> added = usage.variables(entry.function_id());
      std::erase_if(added, [&](Id id) { return is_new.get(id) == 0; });
      if (added.empty()) continue;
      for (const Instruction declaration : entry.declarations()) {
        std::vector<Word> words(declaration.words().begin() + 1, declaration.words().end());
        words.insert(words.end(), added.begin(), added.end());
        declaration.rewrite(spv::OpEntryPoint, words);
      }
    }
  }

  Module& module_;
  const ControlFlow flow_;
  const Uniformity uniformity_;
  EarlyValues values_;
  bool knows_calls_ = false;
  std::map<Id, std::vector<Instruction>> calls_;
  std::vector<Handover> handovers_;
};

void run(Pass& pass) {
  Module& module = pass.module();
  if (!can_diverge(module.summary())) return;
  Hoister hoister(module);
  std::vector<Instruction> derivatives = module.find(pass.options().triggers());
  std::erase_if(derivatives, [&](Instruction derivative) {
    if (!hoister.is_divergent(derivative)) return true;
    if (hoister.can_hoist(derivative)) return false;
    pass.leave("a derivative's operand is known only after the flow has diverged");
    return true;
  });
  // One derivative can be part of another's operand, so they stay until all are computed.
  const std::vector<Value> hoisted = hoister.hoist(derivatives);
  for (std::size_t at = 0; at < derivatives.size(); ++at) {
    pass.count(
        Builder::replace(derivatives[at], [&](Builder&, Instruction) { return hoisted[at]; }));
  }
}

}  // namespace

extern constexpr Patch hoist_derivatives{
    .name = "hoist-derivatives",
    .group = Group::Control,
    .summary = "Moves derivatives of inputs out of divergent control flow.",
    .mends =
        "Normals or lines sparkle along edges, because the shader takes a derivative in a branch "
        "or after a discard, where it is undefined.",
    .cost =
        "Each derivative, and the arithmetic that leads to it, runs before the branch, for every "
        "fragment.",
    .declines =
        "It leaves a derivative whose operand depends on a sample, a call, an indexed or writable "
        "buffer, or a choice made after the flow has diverged. It also leaves samples, which are "
        "for explicit-lod:where=divergent.",
    .triggers = {spv::OpDPdx, spv::OpDPdy, spv::OpFwidth, spv::OpDPdxFine, spv::OpDPdyFine,
                 spv::OpFwidthFine, spv::OpDPdxCoarse, spv::OpDPdyCoarse, spv::OpFwidthCoarse},
    .run = run,
};

}  // namespace shadermend::patches
